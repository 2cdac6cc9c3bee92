"""A test passes only if it checked what the user believes it did, and a fault that builds up is found."""
import json
import signal
import subprocess
import xml.etree.ElementTree as XML

from driving import COUNTER, COUNTING, MONKEYS, DrivingCase, calls
from support import VERVET, large

STORE = """
const LIMIT = 3
var cell: 0..LIMIT
var fixed: bool = true
def limit() = LIMIT
action put(v: 1..LIMIT) { cell = v }
action get -> 0..LIMIT { return cell }
"""
STORING = """
cell = 0 if op == "reset" else args.get("v", cell)
if action == "get": reply["returns"] = cell
reply["state"] = {}
"""


class Replies(DrivingCase):
    def test_accepting_a_forbidden_action(self):
        honest = "reply['refused'] = (action, n) in (('up', 5), ('down', 0))"
        self.drive(COUNTER, self.program(honest, COUNTING, before="n = 0"), "--monkey", "vaguely-smart", "--steps", 999,
                   result="holds")
        lax = self.program(honest.replace("('up', 5)", "()"), COUNTING, before="n = 0")
        failure = self.assert_fails(COUNTER, lax, "--monkey", "vaguely-smart", steps=["up"] * 6, message="accepted up")
        self.assert_fails(COUNTER, lax, "--replay", self.write(json.dumps(failure["trace"]), "trace.json"),
                          steps=["up"] * 6)

    def test_accepting_a_forbidden_action_that_has_a_choice(self):
        model = "var n: 0..1\naction roll(observed face: 1..1) when n == 0 { n = face }"
        program = self.program("reply = dict(state=dict(n=int(op == 'step')), observed=dict(face=1), refused=False)")
        self.assert_fails(model, program, "--monkey", "vaguely-smart", steps=["roll(1)"] * 2, message="accepted roll")

    def test_an_unknown_key(self):
        for monkey in MONKEYS:
            self.assert_fails(COUNTER, self.program(COUNTING, "if n == 1: reply['refuse'] = True"), "--monkey", monkey,
                              steps=["up"], message="unknown key 'refuse'; did you mean 'refused'")


class Vacuity(DrivingCase):
    def test_only_constants_are_compared(self):
        model = STORE.replace("return cell", "return 0")
        for state in ({}, {"limit": 3}, {"fixed": True, "limit": 3}):
            program = self.program(f"reply = dict(state={state}, returns=0)")
            self.drive(model, program, result="vacuous")
        self.drive(model, program, "--monkey", "smart", "--steps", 200, result="vacuous")
        self.drive(model, program, "--monkey", "dumb", "--steps", 200, result="holds")

    def test_what_can_change_need_not_change_in_a_short_trace(self):
        trace = self.write('{"start": {}, "steps": [{"action": "get"}]}', "trace.json")
        self.drive(STORE, self.program(STORING), "--replay", trace, result="holds")
        trace = self.write('{"start": {}, "steps": []}', "trace.json")
        self.drive(STORE, self.program(STORING), "--replay", trace, result="vacuous")
        self.drive(COUNTER, self.program(COUNTING), "--replay", trace, result="holds")

    def test_a_change_that_is_far_from_the_start(self):
        model = """var bits: array[0..29] of bool
            var n: 0..40
            def done() = n == 40
            def never() = n > 40
            action flip(i: 0..29) { bits[i] = not bits[i] }
            action tick when n < 40 { n += 1 }"""
        options = "--replay", self.write('{"start": {}, "steps": [{"action": "tick"}]}', "trace.json")
        self.drive(model, self.program("reply['state'] = {'done': False}"), *options, result="holds")
        report = self.drive(model, self.program("reply['state'] = {'never': False}"), *options, result="vacuous")
        self.assertIn("the part of the model that was searched", report["reason"])

    def test_choices_count_as_compared_where_the_model_limits_them(self):
        model = "var next: 0..1\naction issue(observed id: 0..1) when id == next { next = 1 - id }"
        program = self.program("n = 1 if op == 'reset' else 1 - n", "reply = dict(state={}, observed=dict(id=n))")
        self.drive(model, program, result="holds")
        self.drive(model.replace("when id == next", ""), program, "--monkey", "smart", "--steps", 99, result="vacuous")

    def test_refusals_count_as_compared_if_both_answers_were_given(self):
        options = "--monkey", "vaguely-smart", "--steps", 999
        for answer, result in (("forbidden", "holds"), ("forbidden or None", "vacuous")):
            program = self.program("forbidden = (action, n) in (('up', 5), ('down', 0))", COUNTING,
                                   f"reply = dict(state={{}}, refused={answer})", before="n = 0")
            self.drive(COUNTER, program, *options, result=result)

    def test_an_action_that_a_monkey_never_ran(self):
        model, program = COUNTER + "action never when n > 5 { }\n", self.program(COUNTING)
        for monkey in MONKEYS:
            report = self.drive(model, program, "--monkey", monkey, "--steps", 200, result="incomplete")
            self.assertIn("never ran never", report["reason"])
        options = "--monkey", "smart", "--steps", 200
        self.drive(model, program, *options, "--shard", "1/2", result="holds")
        self.drive(model, program, *options, "--excuse", "never", result="holds")
        self.drive(model, program, result="incomplete")
        self.drive(model, program, "--excuse", "never", result="holds")
        self.drive(model + "expect disabled never", program, *options, result="holds")
        self.drive(COUNTER + "const ON = false\naction never when ON { }", program, *options, result="holds")

    def test_a_shard_with_no_work_starts_the_program(self):
        for options in ((), ("--monkey", "smart", "--steps", 5)):
            self.assert_fails(COUNTER, ["false"], *options, "--shard", "99/99", steps=[], message="exited with code 1")

    def test_each_report_has_its_conditions(self):
        def report(form):
            return self.vervet("test", self.model(STORE), "-D", "LIMIT=2", "--view", "cell > 0", "--shard", "1/2",
                               "--format", form, "--", *self.program(STORING)).stdout
        self.assertIn("-D LIMIT=2 --view 'cell > 0' --shard 1/2", report("text"))
        self.assertEqual(json.loads(report("json"))["conditions"],
                         {"defines": {"LIMIT": "2"}, "view": "cell > 0", "shard": "1/2"})
        properties = {each.get("name"): each.get("value") for each in XML.fromstring(report("junit")).iter("property")}
        self.assertEqual([properties[name] for name in ("define.LIMIT", "view", "shard")], ["2", "cell > 0", "1/2"])


class Replay(DrivingCase):
    def test_states_and_results_must_be_those_of_the_model(self):
        put = {"action": "put", "args": {"v": 2}}
        for step, message in [({**put, "state": {"cell": 1}}, "cell is 1 in the trace, and 2 in the model"),
                              ({"action": "get", "returns": 3}, "the result is 3 in the trace, and 0 in the model"),
                              ({**put, "returns": 2}, "the result is 2"),
                              ({**put, "state": {"cel": 2}}, "no variable 'cel'"),
                              ({**put, "state": 2}, "must be an object"),
                              ({**put, "refused": True}, "the model enables it"),
                              ({**put, "error": "overflow"}, "as an error"),
                              ({"action": "get", "return": 3}, "unknown key 'return'"),
                              ({**put, "cell": 2}, "unknown key 'cell'"),
                              ({**put, "refused": "true"}, "true or false"),
                              ({"action": "get", "args": {"v": 2}}, "get has no parameter 'v'"),
                              ({**put, "state": {"cell": 2, "fixed": True, "limit": 4}}, "limit is 4 in the trace"),
                              ({"omitted_steps": 9}, "cut short")]:
            trace = self.write(json.dumps({"start": {}, "steps": [step]}), "trace.json")
            self.assert_refused("test", self.model(STORE), "--replay", trace, "--", "cat",
                                message="step 1: .*" + message)
        trace = self.write('{"start": {"state": {"fixed": false}}, "steps": []}', "trace.json")
        self.assert_refused("test", self.model(STORE), "--replay", trace, "--", "cat", message="step 0: fixed is false")

    def test_no_part_of_a_file_is_passed_over(self):
        good = {"start": {"state": {"limit": 3}}, "steps": [{"action": "get", "comment": "empty"}]}
        self.drive(STORE, self.program(STORING), "--replay", self.write(json.dumps(good), "t.json"), result="holds")
        renamed = {"start": {"state": {"cell": 0, "old_name": True}}, "steps": []}
        for saved, message in [([good, {"steps": []}], 'trace 2 needs a "start"'),
                               ({"start": {}, "steps": [{"op": "close"}, {"action": "get"}]}, "follow 'close'"),
                               ({"result": "holds", "seed": 1, "walks": [renamed]}, "no variable 'old_name'")]:
            self.assert_refused("test", self.model(STORE), "--replay", self.write(json.dumps(saved), "t.json"), "--",
                                "cat", message=message)

    def test_a_suite_with_generated_values_fits_under_another_seed(self):
        model = self.write("""type Key = symmetric(3) as text("a-z", 4..4)
            var seen: array[Key] of bool
            var last: optional Key
            action see(key: Key) when not seen[key] { seen[key] = true; last = key }""")
        program = self.program("reply['state'] = {'last': args.get('key')}")
        suite = json.loads(self.vervet("walk", model, "--cover", "actions", "--seed", 5, "--format", "json").stdout)
        for saved in (suite, suite["walks"][0]):
            self.drive(model, program, "--replay", self.write(json.dumps(saved), "saved.json"), result="holds")


class LongRuns(DrivingCase):
    def overflowing(self, count):
        return self.program(f"""
            logs, is_open = (0, True) if op == "reset" else (logs, is_open and action != "close")
            logs += action == "log" and is_open
            reply = {{"error": "overflow"}} if logs == {count} else {{"state": {{}}}}
        """)

    @large
    def test_a_fault_that_builds_up_while_the_model_stands_still(self):
        still = "action log(level: 0..3) { }\naction ping { }"
        ends = "var open: bool = true\naction log(level: 0..3) when open { }\naction close when open { open = false }"
        for model in (still, ends, ends + "\naction ping { }"):
            for monkey in MONKEYS:
                with self.subTest(model=model, monkey=monkey):
                    self.assert_fails(model, self.overflowing(150), "--monkey", monkey, "--steps", 10_000,
                                      steps=["log(0)"] * 150, message="overflow")


class Shrinking(DrivingCase):
    def test_the_shortest_run_to_the_failing_state(self):
        model = COUNTER + "action jump when n == 0 { n = 4 }"
        program = self.program(COUNTING, "if action == 'jump': n = 4", "reply['state'] = {'n': n % 4}")
        trace = self.write(json.dumps({"start": {}, "steps": [{"action": "up"}] * 4}), "trace.json")
        self.assert_fails(model, program, "--replay", trace, steps=["jump"])

    def test_it_stops_after_the_timeout(self):
        marker = str(self.folder / "failed")
        program = self.program(COUNTING, f"""
            if os.path.exists({marker!r}): time.sleep(1000)
            if n == 2: open({marker!r}, "w"); reply["state"]["n"] = 9
        """)
        failure = self.drive(COUNTER, program, "--monkey", "smart", "--timeout", 2, "--step-timeout", 1000,
                             result="violated")["failure"]
        self.assertEqual((calls(failure["trace"])[-1], failure["flaky"]), ("up", False))
        self.assertIn("time limit", failure["notes"][0])


class Timeout(DrivingCase):
    @large
    def test_a_long_step_timeout_does_not_outlast_it(self):
        program = self.program(COUNTING, "if n == 2: time.sleep(1000)")
        report = self.drive(COUNTER, program, "--monkey", "smart", "--timeout", 0.5, "--step-timeout", 1000,
                            result="incomplete")
        self.assertIn("time limit", report["reason"])


class Signals(DrivingCase):
    def test_an_ignored_sigchld_hides_no_exit_code(self):
        def run(*arguments):
            return subprocess.run([VERVET, *arguments], env=self.environment, capture_output=True, text=True,
                                  timeout=60, check=False,
                                  preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
        model = self.model(COUNTER)
        self.assertEqual(run("test", model, "--", *self.program(COUNTING)).returncode, 0)
        self.assertIn("code 7", run("test", model, "--", *self.program(COUNTING, after="sys.exit(7)")).stdout)
        self.assertIn("<svg", run("graph", model, "--format", "html").stdout)
