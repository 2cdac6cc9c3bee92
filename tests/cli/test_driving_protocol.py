"""What is sent, what is compared, and how each driver picks its steps."""
import json
import time
from collections import Counter

import drawings
from driving import COUNTER, COUNTING, MONKEYS, DrivingCase
from support import ROOT, large

QUEUE = ROOT / "models" / "queue.vet"
QUEUEING = """
if op == "reset" or action == "clear": items = []
if action == "put" and len(items) < 3: items.append(args["name"])
if action == "take" and items: reply["returns"] = items.pop(0)
reply["state"] = {"items": items}
"""
LINK = """
var sent: 0..3
var lost: bool
action send(size: 1..2, observed ok: bool) when sent < 3 and (ok or not lost) {
  if ok { sent += 1 } else { lost = true }
}
"""


def sending(choice):
    return f"""
        if op == "reset": sent, lost = 0, False
        elif sent == 3: reply["refused"] = True
        else:
            assert list(args) == ["size"]
            ok = {choice}
            sent, lost, reply["observed"] = sent + (ok is True), lost or not ok, {{"ok": ok}}
        reply["state"] = {{"sent": sent, "lost": lost}}
    """


class Comparing(DrivingCase):
    def test_many_large_replies(self):
        model = self.write("var n: 0..99\nvar cells: array[3000] of bool\naction up when n < 99 { n += 1 }\n")
        body = "n = 0 if op == 'reset' else n + 1; reply['state'] = {'n': n, 'cells': [False] * 3000}"
        self.assertEqual(self.drive(model, self.program(body), result="holds")["steps"], 99)

    def test_the_requests(self):
        model = "var n: 0..1\ninit(first: 0..0) { n = first }\naction set(to: 1..1) when n == 0 { n = to }"
        self.drive(model, self.program("reply['state'] = {'n': [*args.values()][0]}", record=True), result="holds")
        self.assertEqual(self.requests(),
                         [{"op": "reset", "args": {"first": 0}}, {"op": "step", "action": "set", "args": {"to": 1}}])

    def test_every_kind_of_value(self):
        model = """
            enum Colour { Red, Grün }
            record Spot { x: 0..1, on: bool }
            type Key = symmetric(2) as number(7..8)
            var spots: set of Spot = {Spot(x: 0, on: true), Spot(x: 1, on: false)}
            var by_colour: array[Colour] of optional Colour = [none, Grün]
            var by_key: array[Key] of 0..1
            var row: list[2] of 0..2 = [1, 2]
            action echo(x: 0..1) -> 0..1 { return x }
        """
        right = {"spots": [{"on": False, "x": 1}, {"x": 0, "on": True}], "by_colour": {"Grün": "Grün", "Red": None},
                 "by_key": {"8": 0, "7": 0}, "row": [1.0, 2]}
        self.drive(model, self.program(f"reply = dict(state={right!r}, returns=args.get('x'))"), result="holds")
        for wrong in [{"row": [2, 1]}, {"row": [True, 2]}, {"row": [1.5, 2]}, {"row": ["1", 2]}, {"row": [1, 2, 0]},
                      {"spots": [right["spots"][0]] * 2}, {"spots": [{"on": 0, "x": 1}, {"x": 0, "on": 1}]},
                      {"by_colour": {"Grün": "Grün"}}, {"by_key": {"7": 0, "9": 0}}, {"by_key": None}]:
            with self.subTest(wrong):
                self.assert_fails(model, self.program(f"reply['state'] = {({**right, **wrong})!r}"), steps=[],
                                  message=f"^{[*wrong][0]} is")

    def test_a_def_is_compared_and_the_rest_is_listed(self):
        model = COUNTER + "def twice() = 2 * n\ndef part() = 6 / n\naction never when n > 5 { }"
        model += "\nexpect disabled never"
        report = self.drive(model, self.program(COUNTING, "reply['state'] = {'twice': 2 * n}"), result="holds")
        self.assertEqual((report["never_compared"], report["never_ran"]), (["n"], ["never"]))
        self.assert_fails(model, self.program(COUNTING, "reply['state'] = {'twice': n * n}"), steps=["up"])
        report = self.drive(model, self.program(COUNTING, "reply['state'] = {'part': 6 // (n or 1)}"),
                            result="incomplete")
        self.assertIn("part", report["reason"])

    def test_names(self):
        for code, steps, message in [("reply['state']['nn'] = 1", [], "unknown name 'nn'"),
                                     ("if n == 2: reply['state'] = {}", ["up", "up"], "left out 'n'"),
                                     ("if n == 0: reply['state'] = {}", ["up"], "reported 'n'"),
                                     ("reply['supports'] = ['reopne']", [], "reopne")]:
            self.assert_fails(COUNTER, self.program(COUNTING, code), steps=steps, message=message)

    def test_comparing_nothing_is_vacuous_but_for_the_dumb_monkey(self):
        silent = self.program("reply['state'] = {}")
        self.drive(COUNTER, silent, result="vacuous")
        for monkey, result in zip(MONKEYS, ("holds", "vacuous", "vacuous")):
            report = self.drive(COUNTER, silent, "--monkey", monkey, "--steps", 10, result=result)
            self.assertEqual(report["never_compared"], ["n"])

    def test_a_model_with_nothing_to_do_is_vacuous(self):
        for model in ("var n: 0..5\ninit when false { }\naction up { }", "var n: 0..5\naction up when false { }"):
            for options in ((), ("--monkey", "smart")):
                self.drive(model, self.program(COUNTING), *options, result="vacuous")

    def test_results_and_drawn_values(self):
        self.drive(QUEUE, self.program(QUEUEING, record=True), result="holds")
        names = self.requests()[0]["values"]["Name"]
        self.assertEqual(len(set(names)), 3)
        self.assertEqual({request["args"]["name"] for request in self.requests() if request.get("action") == "put"},
                         set(names))
        self.assert_fails(QUEUE, self.program(QUEUEING, "if action == 'take' and items: reply['returns'] = items[0]"),
                          steps=["put(A)", "put(B)", "take"], message='take returns "B" where the model expects "A"')
        self.assert_fails(QUEUE, self.program(QUEUEING, "reply.pop('returns', 0)"), steps=["put(A)", "take"],
                          message='no "returns"')

    def test_a_drawn_number_shrinks_to_the_least_that_fails(self):
        model = "type Id = symmetric(3) as number(0..2147483647)\nvar id: optional Id\naction use(i: Id) { id = i }"
        self.assert_fails(model, self.program("reply['state'] = {'id': args['i'] % 65536 if action else None}"),
                          steps=["use(65536)"])

    def test_refusing_an_enabled_action_fails(self):
        self.assert_fails(COUNTER, self.program(COUNTING, "reply['refused'] = action == 'down'"), steps=["up", "down"],
                          message="refused down")

    def test_an_error_in_the_model_is_reported_as_that(self):
        for options in ((), ("--monkey", "smart"), ("--monkey", "vaguely-smart")):
            failure = self.drive(COUNTER.replace("when n < 5", ""), self.program(COUNTING), *options,
                                 result="violated")["failure"]
            self.assertEqual((failure["cause"], len(failure["trace"]["steps"])), ("model", 6))


class Monkeys(DrivingCase):
    def test_only_the_vaguely_smart_monkey_sees_an_invalid_action_take_effect(self):
        program = self.program(COUNTING.replace(" and n < 5", ""))
        failure = self.assert_fails(COUNTER, program, "--monkey", "vaguely-smart", steps=["up"] * 6)
        self.assertEqual([step.get("refused") for step in failure["trace"]["steps"]], [None] * 5 + [True])
        for monkey in ("dumb", "smart"):
            self.drive(COUNTER, program, "--monkey", monkey, "--steps", 2000, result="holds")

    def test_chores_are_sent_only_where_supported_and_allowed(self):
        history = """
            if op in ("reset", "reopen"): done, undone = [], []
            if op == "undo": undone.append(n); n = done.pop()
            if op == "redo": done.append(n); n = undone.pop()
            if op == "step" and n != before: done.append(before); undone = []
            before, reply["state"] = n, {"n": n}
        """
        for supports, ops in (([], set()), (["reopen"], {"reopen"}), (["undo"], {"undo", "redo"}),
                              (["reopen", "undo"], {"reopen", "undo", "redo"})):
            program = self.program(COUNTING, history, f"reply['supports'] = {supports}", record=True)
            for monkey in MONKEYS:
                self.drive(COUNTER, program, "--monkey", monkey, "--steps", 1500, result="holds")
                self.assertEqual({request["op"] for request in self.requests()} - {"reset", "step"}, ops)
        self.assert_fails(COUNTER, self.program(COUNTING, history.replace("done.append(n); n = undone.pop()", "pass"),
                                                "reply['supports'] = ['undo']"),
                          "--monkey", "smart", steps=["up", "undo", "redo"])

    def test_the_smart_monkey_opens_a_combination_lock_in_a_model_too_large_to_check(self):
        model = """
            var right: 0..12
            var noise: array[8] of 0..255
            action dial(d: 0..9) when right < 12 { right = if d == (right * 7 + 3) % 10 then right + 1 else 0 }
            action stir(i: 0..7) when right == 0 { noise[i] = (noise[i] * 5 + 1) % 256 }
            action open when right == 12 { right = 0 }
        """
        program = self.program("""
            if op == "reset" or action == "open": right = 0
            if action == "dial": right = right + 1 if args["d"] == (right * 7 + 3) % 10 else 0
            reply["state"] = {"right": right}
        """, record=True)
        self.drive(model.replace("action stir", "// action stir"), program, "--monkey", "smart", "--steps", 3000,
                   result="holds")
        self.assertGreater(Counter(request.get("action") for request in self.requests())["open"], 0)
        self.drive(model, program, "--monkey", "smart", "--steps", 10_000, result="holds")
        self.assertGreater(Counter(request.get("action") for request in self.requests())["open"], 2)

    @large
    def test_a_fault_with_a_history_is_shrunk_in_a_huge_model(self):
        model = """
            var cells: array[0..19] of 0..999
            action put(at: 0..19, value: 0..999) { cells[at] = value }
            action get(at: 0..19) -> 0..999 { return cells[at] }
        """
        stale = self.program("""
            if op == "reset": cells, cache = [0] * 20, {}
            if action == "put":
                cells[args["at"]] = args["value"]
                if args["value"] < 500 or args["at"] < 3: cache.pop(args["at"], 0)
            if action == "get": reply["returns"] = cache.setdefault(args["at"], cells[args["at"]])
            reply["state"] = {}
        """)
        for seed in range(2):
            self.assert_fails(model, stale, "--monkey", "smart", "--seed", seed,
                              steps=["get(3)", "put(3, 500)", "get(3)"])

    def test_the_timeout(self):
        program = self.program(COUNTING)
        started = time.monotonic()
        self.drive(COUNTER, program, "--monkey", "smart", "--timeout", 1.5, result="holds")
        self.assertGreaterEqual(time.monotonic() - started, 1.5)
        self.drive(COUNTER, program, "--monkey", "smart", "--timeout", 0.3, "--steps", 10**12, result="incomplete")


class Observed(DrivingCase):
    def test_any_allowed_choice_is_accepted_and_the_cover_is_completed(self):
        program = self.program(sending("lost or random.random() < 0.7"), before="import random; random.seed(1)")
        report = self.drive(LINK, program, result="holds")
        self.assertEqual((report["goals"], report["covered"]), (18, 18))
        for monkey in MONKEYS:
            self.drive(LINK, program, "--monkey", monkey, "--steps", 500, result="holds")

    def test_choices_never_offered_leave_the_cover_incomplete(self):
        report = self.drive(LINK, self.program(sending("True")), result="incomplete")
        self.assertEqual((report["covered"], len(report["uncovered"])), (6, 12))
        self.assertIn("send(1, false)", report["uncovered"][0]["goal"])

    def test_a_choice_that_the_model_forbids(self):
        self.assert_fails(LINK, self.program(sending("False")), steps=["send(1, False)"] * 2, message="does not allow")
        self.assert_fails(LINK, self.program(sending("7")), steps=["send(1, False)"], message="not of its type")

    def test_a_forbidden_choice_has_drawn_values_and_its_trace_passes_once_it_is_mended(self):
        model = """type Name = symmetric(1) as text("x", 3..3)
            var n: 0..1
            action pick(who: Name, observed i: 0..1) when i == 1 { n = i }"""

        def picking(choice):
            return self.program(f"reply = dict(state=dict(n=int(op == 'step')), observed=dict(i={choice}))")
        failure = self.assert_fails(model, picking(0), steps=["pick(xxx, 0)"], message="pick .*does not allow")
        self.assertNotIn("Name#", failure["message"])
        trace = self.write(json.dumps(failure["trace"]), "trace.json")
        self.drive(model, picking(0), "--replay", trace, result="violated")
        self.drive(model, picking(1), "--replay", trace, result="holds")

    def test_a_replay_waits_for_the_choices_of_its_trace(self):
        model = "var n: 0..3\naction roll(observed face: 0..3) { n = face }"
        steps = [{"action": "roll", "args": {"face": face}} for face in (3, 2)]
        trace = self.write(json.dumps({"start": {}, "steps": steps}), "trace.json")

        def rolling(faces):
            return self.program("n = next(faces) if action else 0",
                                "reply = dict(state={'n': n}, observed={'face': n})",
                                before=f"import itertools; faces = itertools.cycle({faces})")
        self.assertEqual(self.drive(model, rolling([0, 3, 1, 3, 2]), "--replay", trace, result="holds")["runs"], 3)
        self.assertIn("step 2, roll", self.drive(model, rolling([3]), "--replay", trace, result="incomplete")["reason"])


class Plans(DrivingCase):
    def transitions_taken(self):
        taken, n = Counter(), 0
        for request in self.requests():
            action = request.get("action")
            taken[n, action] += 1
            n = {"up": n + 1, "down": n - 1, None: 0}[action]
        return {key for key in taken if key[1]}

    def test_shards_share_a_cover(self):
        program, union, goals = self.program(COUNTING, record=True), set(), 0
        for index in (1, 2, 3):
            goals += self.drive(COUNTER, program, "--shard", f"{index}/3", result="holds")["covered"]
            union |= self.transitions_taken()
        self.assertEqual((len(union), goals), (10, 10))

    def test_shards_share_a_monkey(self):
        program, runs = self.program(COUNTING, record=True), []
        for index, steps in ((1, 51), (2, 50)):
            report = self.drive(COUNTER, program, "--monkey", "dumb", "--steps", 101, "--shard", f"{index}/2")
            self.assertEqual(report["steps"], steps)
            runs.append(self.requests()[:50])
        self.assertNotEqual(*runs)

    def test_a_shard_may_be_empty_unless_all_are(self):
        program = self.program(COUNTING)
        trace = self.write('{"start": {}, "steps": [{"action": "up"}]}', "trace.json")
        for options in ((), ("--monkey", "smart", "--steps", 5), ("--replay", trace)):
            self.assertEqual(self.drive(COUNTER, program, *options, "--shard", "99/99", result="holds")["runs"], 0)
        self.drive("var n: 0..5\naction up when false { }", program, "--shard", "2/2", result="vacuous")

    def test_the_report_on_a_folder_gives_the_traces_of_this_model(self):
        model = self.write(COUNTER + "invariant low: n < 1", "specs/counter.vet")
        self.write('import "counter.vet"\ninvariant lower: n < 3', "specs/spec.vet")
        self.write("var n: 0..1\naction flip { n = 1 - n }\ninvariant zero: n == 0", "specs/other.vet")
        self.write("var on: bool\naction wait { }\ninvariant lit: on", "specs/third.vet")
        report = self.write(json.dumps(self.check(self.folder / "specs")), "report.json")
        result = self.drive(model, self.program(COUNTING), "--replay", report, result="holds")
        self.assertEqual((result["runs"], result["steps"]), (3, 5))
        self.write(COUNTER.replace("up", "rise"), "specs/counter.vet")
        self.assert_refused("test", model, "--replay", report, "--", "cat", message="no action 'up'")
        self.assert_refused("test", QUEUE, "--replay", report, "--", "cat", message="no trace of this model")

    def test_the_options_of_walk(self):
        program = self.program(COUNTING)
        self.assertEqual(self.drive(COUNTER, program, "--cover", "states", result="holds")["steps"], 5)
        self.assertEqual(self.drive(COUNTER, program, "--cover", "states", "--view", "n > 1")["steps"], 2)
        self.assertEqual(self.drive(COUNTER, program, "--max-length", 2, result="incomplete")["covered"], 3)

    def test_a_walk_report_replays_with_its_values(self):
        suite = self.vervet("walk", QUEUE, "--cover", "transitions", "--seed", 5, "--format", "json").stdout
        self.drive(QUEUE, self.program(QUEUEING, record=True), "--replay", self.write(suite, "suite.json"),
                   result="holds")
        self.assertEqual([request["args"] for request in self.requests() if request["op"] == "step"],
                         [step["args"] for walk in json.loads(suite)["walks"] for step in walk["steps"]])

    def test_a_trace_of_the_checker_gets_drawn_values(self):
        report = self.check(self.write(f'import "{QUEUE}"\ninvariant short: len(items) < 2', "spec.vet"))
        trace = next(entry["trace"] for entry in report["properties"] if "trace" in entry)
        for saved in (report, trace):
            path = self.write("\ufeff" + json.dumps(saved, indent=1).replace("\n", "\r\n"), "saved.json")
            self.drive(QUEUE, self.program(QUEUEING, record=True), "--replay", path, result="holds")
            self.assertEqual(self.requests()[1]["args"]["name"], self.requests()[0]["values"]["Name"][0])

    def test_a_drawn_value_outside_its_type_is_not_taken_for_an_index(self):
        model = self.write("type Id = symmetric(2) as number(5..9)\naction use(i: Id) { }")
        walks = {"seed": 1, "walks": [{"start": {}, "steps": [{"action": "use", "args": {"i": i}} for i in (7.0, 1)]}]}
        self.assert_refused("test", model, "--replay", self.write(json.dumps(walks), "walks.json"), "--", "cat",
                            message="step 2: 1 is not a value")

    def test_a_model_may_use_the_keys_of_a_trace_as_names(self):
        model = self.write("""record Inner { state: array[1] of 1..1 }
            record Outer { steps: array[1] of Inner, start: Inner }
            var steps: 0..1
            action go(state: Outer, start: Inner) { steps = 1 }""")
        suite = self.write(self.vervet("walk", model, "--format", "json").stdout, "suite.json")
        self.drive(model, self.program("reply['state'] = {'steps': len(args) // 2}"), "--replay", suite, result="holds")

    def test_traces_that_do_not_fit(self):
        for text, message in [("{\n oops", r"trace.json:2:\d+: error: this is not JSON"), ("{}", "no trace"),
                              ('{"start": {}, "steps": []} {}', r"trace.json:1:28: error: this is not JSON"),
                              ('{"start": {}, "steps": [{"action": "fly"}]}', "step 1: .* no action 'fly'"),
                              ('{"start": {}, "steps": [{"action": "down"}]}', "step 1: .* does not enable down"),
                              ('{"start": {}, "steps": [{"op": "undo"}]}', "nothing to undo"),
                              ('{"start": {}, "steps": [3]}', "step 1")]:
            self.assert_refused("test", self.model(COUNTER), "--replay", self.write(text, "trace.json"), "--", "cat",
                                message=message)
        trace = self.write('{"start": {}, "steps": [{"op": "reopen"}]}', "trace.json")
        self.drive(COUNTER, self.program(COUNTING), "--replay", trace, result="incomplete")

    def test_bad_usage(self):
        for options, message in [("--monkey smart --cover states", "do not work together"), ("--steps 5", "--monkey"),
                                 ("--monkey smart --replay x", "do not work together"), ("--shard 0/2", "--shard"),
                                 ("--shard 3/2", "--shard"), ("--shard 1", "--shard"), ("--seed x", "--seed"),
                                 ("--monkey wise", "--monkey"), ("--step-timeout 0", "--step-timeout")]:
            self.assert_refused("test", self.model(COUNTER), *options.split(), "--", "cat", message=message)
        self.assert_refused("test", self.model(COUNTER), message="no program")


class OtherLanguages(DrivingCase):
    DRIVERS = ((), ("--monkey", "smart", "--steps", 500), ("--monkey", "vaguely-smart", "--steps", 500))

    def test_murphi(self):
        model = self.write("""
            var n: 0..3; last: 1..2;
            startstate "low" n := 0 end;
            startstate "high" n := 3 end;
            ruleset size: 1..2 do rule "go up" n + size <= 3 ==> n := n + size; last := size end end;
            rule "drop" n = 3 ==> n := 0; undefine last end;
        """, "model.m")
        body = """
            if op == "reset": n, last = {"low": 0, "high": 3}[request["name"]], None
            if action == "go up" and n + args["size"] <= 3: n, last = n + args["size"], args["size"]
            if action == "drop" and n == 3: n, last = 0, None
            reply["state"] = {"n": n, "last": last}
        """
        for options in self.DRIVERS:
            self.drive(model, self.program(body), *options, result="holds")
            faulty = self.program(body.replace("n, last = 0, None", "n = 0"))
            failure = self.assert_fails(model, faulty, *options, steps=["go up(1)", "go up(2)", "drop"])
        self.drive(model, faulty, "--replay", self.write(json.dumps(failure["trace"]), "trace.json"), result="violated")

    def test_a_drawing_is_planned_as_for_a_walk(self):
        flags = [f"f{index}" for index in range(40)]
        edges = [("a", "a", sign + flag, f"{flag} = !{flag}") for flag in flags for sign in ("!", "")]
        drawing = {"models": [drawings.model(edges, actions=[f"{flag} = false" for flag in flags])]}
        program = self.program("f0 = op == 'step' and f0 != (action in ('e_0', 'e_1'))",
                               "reply['state'] = {'vertex': 'v_a', 'f0': f0}")
        report = self.drive(self.write(json.dumps(drawing), "flags.json"), program, "--max-memory", "500M",
                            result="holds")
        self.assertEqual((report["runs"], report["steps"], report["covered"]), (1, 80, 80))

    def test_a_drawing_whose_counter_has_no_bound(self):
        edges = [{"name": "add", "sourceVertexId": "cart", "targetVertexId": "cart", "actions": ["items++;"]},
                 {"name": "pay", "sourceVertexId": "cart", "targetVertexId": "paid", "guard": "items > 1"},
                 {"name": "back", "sourceVertexId": "paid", "targetVertexId": "cart"}]
        model = self.write(json.dumps({"models": [{
            "name": "shop", "startElementId": "cart", "actions": ["items = 0;"],
            "vertices": [{"id": name, "name": name} for name in ("cart", "paid")],
            "edges": [{"id": edge["name"], **edge} for edge in edges]}]}), "shop.json")
        body = """
            if op == "reset": at, items = "cart", 0
            if (action, at) == ("add", "cart"): items += 1
            if (action, at) == ("pay", "cart") and items > 1: at = "paid"
            if action == "back": at = "cart"
            reply["state"] = {"vertex": at, "items": items}
        """
        for options in self.DRIVERS:
            self.drive(model, self.program(body), *options, result="holds")
        self.assert_fails(model, self.program(body, "reply['state']['items'] %= 100"), "--monkey", "smart",
                          steps=["add"] * 100)
