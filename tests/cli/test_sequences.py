"""Runs as sequence diagrams, in Mermaid. test_pages.py has the same in a browser."""
import re

from support import Case, vervet

PING = """
enum Message { Ping(from: 0..1), Pong }
var requests: channel[2] of Message
var replies: channel[2] of Message
var served: 0..2
process client(c: 0..1) {
  ask:  await served == c; requests.send(Ping(c))
  hear: replies.receive()
}
process server { loop { serve: requests.receive(); served += 1; replies.send(Pong) } }
invariant second_waits: not (finished(client(1)) and len(requests) > 0)
final over: served == 2
"""


class Sequences(Case):
    def chart(self, text, *options, code=1):
        run = vervet("check", self.write(text), "--format=mermaid", "--deadlock=off", *options)
        self.assertEqual(run.returncode, code, run.stderr)
        return run.stdout

    def lines(self, text, *options, code=1):
        """The chart's body, with the names of its lanes in place of their ids."""
        chart = re.sub(r"#(\d+);", lambda entity: chr(int(entity[1])), self.chart(text, *options, code=code))
        lanes = dict(re.findall(r"participant (p\d+) as (.*)", chart))
        body = [line.strip() for line in chart.partition("sequenceDiagram\n")[2].splitlines()][len(lanes):]
        return [re.sub(r"\bp\d+\b", lambda lane: lanes[lane[0]], line) for line in body]

    def test_each_copy_of_a_process_has_a_lane(self):
        self.assertEqual(self.lines(PING), [
            "Note over client(0),not received: start",
            "Note over client(0): 1. ask",
            "client(0)->>server: Ping(from: 0)",
            "Note over server: 2. serve",
            "Note over client(1): 3. ask",
            "client(1)-->>not received: Ping(from: 1)",
            "server->>client(1): Pong, from step 2",
            "Note over client(1): 4. hear"])

    def test_each_copy_of_a_file_has_a_lane(self):
        run = vervet("check", "models/connection.vet", "--format=mermaid")
        self.assertEqual(re.findall(r"participant p\d as (.*)", run.stdout), ["client", "server", "other steps"])
        self.assertRegex(run.stdout, r"p0->>p1: Syn\b")
        self.assertRegex(run.stdout, r"->>p2: .*\n  Note over p2: \d+. lose\n")
        self.assertTrue(run.stdout.endswith("the run stops here\n"))

    def test_a_message_that_stays_in_its_set_arrives_each_time(self):
        lines = self.lines("""
            type Node = symmetric(2)
            record Hello { from: Node, to: Node }
            var net: set[2] of Hello
            var heard: array[Node] of 0..2
            action greet(a: Node, b: Node) when a != b { net |= {Hello(from: a, to: b)} }
            action deliver(m in net) when heard[m.to] < 2 { heard[m.to] += 1 }
            invariant once: all(heard[n] < 2 for n in Node)""")
        arrows = [re.fullmatch(r"(.*)->>(.*?): Hello\(from: \1, to: \2\)(.*)", line) for line in lines if "->>" in line]
        self.assertEqual([arrow[3] for arrow in arrows], ["", ", from step 1"])
        self.assertEqual(lines[-1], f"Note over {arrows[0][2]}: 3. deliver(…)")

    def test_the_oldest_of_equal_messages_arrives(self):
        lines = self.lines("""
            var wire: channel[3] of bool = [true]
            process sender { one: wire.send(true); two: wire.send(true) }
            process reader { one: await finished(sender); wire.receive(); two: wire.receive() }
            invariant unread: not finished(reader)""")
        self.assertEqual([line for line in lines if ">>" in line], [
            "sender-->>not received: true", "other steps->>reader: true, from step 0",
            "sender->>reader: true, from step 1"])

    def test_a_loop_and_an_error(self):
        lines = self.lines("var b: bool\nprocess p { first: b = true; loop { flip: b = not b } }\nfair p\n"
                           "ltl settles: eventually(always(b))")
        self.assertEqual(lines[2:],
                         ["loop for ever, from step 2", "Note over p: 2. flip", "Note over p: 3. flip", "end"])
        self.assertEqual(self.lines("var n: 0..0\nprocess p { up: n += 1 }")[-1], "Note over p: 1. up is an error")

    def test_a_sender_is_not_guessed(self):
        lines = self.lines("""
            var a: bag[1] of bool
            var b: bag[1] of bool
            var got: bool
            process alice { s: a.add(true) }
            process bob { s: await finished(alice); b.add(true) }
            action peek(m in b) { got = true }
            invariant never: not got""")
        self.assertEqual(lines[1:],
                         ["Note over alice: 1. s", "Note over bob: 2. s", "Note over other steps: 3. peek(true)"])

    def test_a_message_for_the_next_round_is_in_transit(self):
        lines = self.lines("""
            var c: channel[2] of bool = [true]
            process p { loop { take: c.receive(); give: c.send(true) } }
            fair p
            ltl fills: eventually(len(c) == 2)""")
        self.assertEqual(lines[-2:], ["p-->>in transit: true", "end"])

    def test_lanes_are_in_the_order_of_their_numbers(self):
        chart = self.chart("process w(i: 9..10) { s: await true }\n"
                           "invariant i: not (finished(w(9)) and finished(w(10)))")
        self.assertEqual(re.findall(r"participant p\d as w\D+(?:40;)?(\d+)", chart), ["9", "10"])

    def test_a_long_run_loses_its_beginning(self):
        lines = self.lines("var n: 0..999\nprocess p { loop { up: n += 1 } }")
        self.assertEqual((len(lines), lines[0]), (201, "Note over p,p: … up to step 800"))

    def test_without_a_run_the_chart_has_the_result(self):
        chart = self.chart("const N = 1\nvar n: 0..N\naction flip { n = N - n }", "-DN=2", code=0)
        self.assertRegex(chart, r'title: "holds: .*-D N=2.*\n---\nsequenceDiagram\n.*no run to show')

    def test_text_stays_text(self):
        model = 'var b: boolean; startstate b := true end; rule "a; <b> #1: %%" true ==> b := false end; invariant b'
        run = vervet("check", self.write(model, "a.m"), "--format=mermaid")
        self.assertIn("1. a#59; #60;b#62; #35;1#58; #37;#37;\n", run.stdout)

    def test_markdown_has_the_chart_only_where_it_has_lanes(self):
        self.assertIn("```mermaid\n", vervet("check", self.write(PING), "--format=markdown").stdout)
        self.assertNotIn("mermaid", vervet("check", "models/jugs.vet", "--format=markdown").stdout)
