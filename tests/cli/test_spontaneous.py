"""`vervet test` on programs that act by themselves, refuse forbidden actions, or have failed before."""
from driving import COUNTER, COUNTING, PYTHON, DrivingCase, calls
from support import ROOT, large

SHOP_MODEL = ROOT / "docs" / "examples" / "shop.vet"
SHOP = [*PYTHON, ROOT / "docs" / "examples" / "shop_adapter.py"]

JOBS = """
var queued: 0..2
var done: 0..2
action submit when queued + done < 2 { queued += 1 }
action withdraw -> 0..2 when queued > 0 {
  queued -= 1
  return done
}
action collect when done > 0 { done -= 1 }
spontaneous action finish when queued > 0 {
  queued -= 1
  done += 1
}
"""
FAIR_JOBS = JOBS + "fair finish\n"
# The program needs no threads: it tosses a coin before and after each request.
WORKER = """
import random
random.seed({seed})
def work():
    global queued, done
    while queued and random.random() < {chance}: queued, done = queued - 1, done + 1
"""
WORKING = """
if op == "reset": queued = done = 0
assert action != "finish"
work()
if action == "submit" and queued + done < 2: queued += 1
elif action == "withdraw" and queued: queued, reply["returns"] = queued - 1, done
elif action == "collect" and done: done -= 1
elif action: reply["refused"] = True
work()
reply["state"] = {"queued": queued, "done": done}
"""


class Spontaneous(DrivingCase):
    def worker(self, *more, chance=0.3, seed=1):
        return self.program(WORKING, *more, before=WORKER.format(seed=seed, chance=chance))

    @large
    def test_a_correct_program_passes_whenever_it_acts(self):
        for seed, chance in enumerate((0.05, 0.3, 0.7, 1)):
            for options in ((), *(("--monkey", monkey, "--steps", 300) for monkey in ("smart", "vaguely-smart"))):
                with self.subTest(chance=chance, options=options):
                    program = self.worker(chance=chance, seed=seed)
                    report = self.drive(FAIR_JOBS, program, *options)
                    self.assertNotIn("failure", report)
                    if not options:
                        self.assertEqual(report["result"], "holds", report)
                        if chance <= 0.3 or chance == 1:
                            self.assertEqual(report["covered"] == report["goals"], chance < 1, report)

    def test_a_program_that_reports_part_of_its_state(self):
        for options in ((), ("--monkey", "smart", "--steps", 300)):
            self.drive(FAIR_JOBS, self.worker('del reply["state"]["queued"]'), *options, result="holds")

    def test_only_a_fair_action_must_come(self):
        idle = self.worker(chance=0)
        self.assert_fails(FAIR_JOBS, idle, "--step-timeout", 0.3, steps=["submit", "finish"], message="finish is fair")
        report = self.drive(JOBS, idle, "--step-timeout", 0.3, result="holds")
        self.assertIn("finish", report["never_ran"])
        self.assertLess(report["covered"], report["goals"])

    def test_other_steps_do_not_hide_that_a_fair_one_never_comes(self):
        model = FAIR_JOBS + "var beat: bool\nspontaneous action pulse { beat = not beat }"
        program = self.worker('reply["state"]["beat"] = random.random() < 0.5', chance=0)
        failure = self.drive(model, program, "--step-timeout", 0.3, result="violated")["failure"]
        self.assertIn("finish is fair", failure["message"])

    def test_a_fair_cycle_that_no_reply_catches_is_no_failure(self):
        model = COUNTER + """
            var busy: bool
            spontaneous action wake when not busy { busy = true }
            spontaneous action rest when busy { busy = false }
            fair wake
            fair rest"""
        program = self.program(COUNTING, 'reply["state"]["busy"] = False')
        self.drive(model, program, "--step-timeout", 0.3, result="holds")

    def test_a_fair_action_that_no_reply_shows_is_incomplete(self):
        model = COUNTER + "var saved: bool\nspontaneous action save when not saved { saved = true }\nfair save"
        self.assertIn("save", self.drive(model, self.program(COUNTING), result="incomplete")["reason"])

    HIDDEN_JOBS = """
        enum Status { New, Running, Done }
        var status: array[1..2] of Status
        action submit(j: 1..2) when status[j] == New { status[j] = Running }
        spontaneous action finish(j: 1..2) when status[j] == Running { status[j] = Done }
        action get(j: 1..2) -> Status { return status[j] }
        fair finish(j)"""

    def hidden_jobs(self, delay, *more):
        return self.program(f"""
            if op == "reset": due = {{}}
            j, reply["state"] = (args or {{}}).get("j"), {{}}
            if action == "submit": due[j] = time.time() + {delay} * (j == 2)
            if action == "get": reply["returns"] = "New" if j not in due else ["Done", "Running"][time.time() < due[j]]
            """, *more)

    def test_a_getter_is_asked_until_it_shows_a_fair_step(self):
        self.drive(self.HIDDEN_JOBS, self.hidden_jobs(0.02), result="holds")
        self.assert_fails(self.HIDDEN_JOBS, self.hidden_jobs(1e6), "--step-timeout", 0.3,
                          steps=["submit(2)", "finish(2)", "get(2)"], message="finish is fair")

    @large
    def test_the_repeats_of_a_getter_do_not_lengthen_a_trace(self):
        model = self.HIDDEN_JOBS + "\naction clear(j: 1..2) -> bool when status[j] == Done { return true }"
        program = self.hidden_jobs(0.005, 'if action == "clear": reply["returns"] = j == 1')
        self.assert_fails(model, program, "--step-timeout", 0.3, steps=["submit(2)", "finish(2)", "get(2)", "clear(2)"])

    @large
    def test_a_fair_step_that_replies_only_ever_show_to_be_late_is_incomplete(self):
        model = self.HIDDEN_JOBS.replace("{ return status[j] }", "{ let was = status[j]; status[j] = New; return was }")
        program = self.hidden_jobs(1e6, 'if action == "get": due.pop(j, 0)')
        self.drive(model, program, "--monkey", "smart", "--steps", 120, result="incomplete")

    def test_a_member_may_be_gone_before_its_request_arrives(self):
        model = """
            var jobs: set[2] of 0..1
            action submit(j: 0..1) when j not in jobs { jobs |= {j} }
            action withdraw(j in jobs) { jobs -= {j} }
            spontaneous action finish(j in jobs) { jobs -= {j} }
            fair finish(j)"""
        program = self.program("""
            if op == "reset": jobs = set()
            jobs = {job for job in jobs if random.random() < 0.8}
            if action == "submit": jobs.add(args["j"])
            if action == "withdraw": reply["refused"] = args["j"] not in jobs; jobs.discard(args["j"])
            reply["state"] = {"jobs": list(jobs)}""", before="import random; random.seed(1)")
        self.drive(model, program, result="holds")
        self.drive(model, program, "--monkey", "smart", "--steps", 500, result="holds")

    @large
    def test_the_shop(self):
        self.assertGreater(self.drive(SHOP_MODEL, SHOP, result="holds")["forbidden_steps"], 0)
        for fault, steps in (("--never-settles", "pay settle"), ("--settles-cancelled", "pay cancel observe"),
                             ("--cancels-anything", "(cancel|pay settle) cancel")):
            failure = self.drive(SHOP_MODEL, [*SHOP, fault], "--step-timeout", 1, result="violated")["failure"]
            self.assertRegex(" ".join(call.split("(")[0] for call in calls(failure["trace"])), f"^{steps}$")
            self.assertFalse(failure["flaky"], failure)


REFUSING = """
if op == "reset": n, reply["supports"] = 0, ["refusals"]
if (action, n) in (("up", 5), ("down", 0)): reply["refused"] = True
"""


class Refusals(DrivingCase):
    def test_the_default_cover_tries_each_forbidden_action(self):
        report = self.drive(COUNTER, self.program(REFUSING, COUNTING), result="holds")
        self.assertEqual((report["forbidden_steps"], report["covered"]), (2, 10))

    def test_forbidden_actions_get_only_the_steps_that_the_walks_leave(self):
        report = self.drive(COUNTER, self.program(REFUSING, COUNTING), "--budget", 11, result="incomplete")
        self.assertEqual((report["forbidden_steps"], report["covered"]), (1, 10))
        self.drive(COUNTER, self.program(REFUSING, COUNTING), "--budget", 12, result="holds")

    def test_the_forbidden_steps_of_a_suite_go_only_to_a_program_that_supports_refusals(self):
        suite = self.write(self.vervet("walk", self.write(COUNTER), "--cover", "branches", "--format", "json").stdout,
                           "suite.json")
        for supports, sent in ((REFUSING, 2), ("", 0)):
            report = self.drive(COUNTER, self.program(supports, COUNTING), "--replay", suite, result="holds")
            self.assertEqual(report["forbidden_steps"], sent)
        kept = self.vervet("test", self.write(COUNTER), "--keep", suite, "--", *self.program(COUNTING))
        self.assertEqual(kept.returncode, 0)
        self.assertNotIn("not kept", kept.stderr)

    def test_leaving_refused_out_is_to_accept(self):
        program = self.program(REFUSING, COUNTING, 'if action == "up": reply.pop("refused", None)')
        self.assert_fails(COUNTER, program, steps=["up"] * 6, message="accepted up")

    def test_what_an_assumption_cuts_is_never_sent(self):
        model = COUNTER.replace("when n < 5", "assume n < 5")
        program = self.program(REFUSING, 'assert (action, n) != ("up", 5)', COUNTING)
        self.assertEqual(self.drive(model, program, result="holds")["forbidden_steps"], 1)

    def test_the_report_says_when_none_was_tried(self):
        run = self.vervet("test", self.write(COUNTER), "--", *self.program(COUNTING))
        self.assertIn("forbidden actions were not tried", run.stdout)

    def test_an_acceptance_is_named_before_what_it_changed(self):
        program = self.program(REFUSING, COUNTING, 'if reply.pop("refused", None): reply["state"]["n"] = 3')
        self.assert_fails(COUNTER, program, steps=["down"], message="^the program accepted down.*; n is 3 where")


class Assumptions(DrivingCase):
    MODEL = """
        var n: 0..3
        var marks: 0..2
        spontaneous action arrive assume n < 2 { n += 1 }
        action take when n > 0 { n -= 1 }
        action mark when marks < 2 { marks += 1 }
        action clear { marks = 0 }"""

    def queue(self, fault="", most=2):
        return self.program(f"""
            if op == "reset": n = marks = 0
            if action == "take": n -= 1
            if action == "mark": marks += 1
            if action == "clear": marks = 0
            {fault}
            if n < {most} and random.random() < 0.3: n += 1
            reply["state"] = dict(n=n, marks=marks)""", before="import random\nrandom.seed(1)")

    def test_a_program_may_pass_the_bound_of_a_spontaneous_action(self):
        for options in ((), ("--monkey", "smart", "--steps", 200)):
            self.drive(self.MODEL, self.queue(most=9), *options, result="holds")

    def test_that_bound_excuses_no_other_difference(self):
        for action, fault in (("clear", "marks = 1"), ("take", "n = 0"), ("mark", "marks += 5 * (marks == 2)"),
                              ("take", "n = -5")):
            with self.subTest(fault):
                report = self.drive(self.MODEL, self.queue(f"if action == '{action}': {fault}"), result="incomplete")
                self.assertIn(f"a reply to {action} fits no run", report["reason"])

    def test_that_bound_excuses_no_request_that_never_fits(self):
        report = self.drive(self.MODEL, self.queue("if action == 'take' and n == 1: n = -1"), result="incomplete")
        self.assertGreater(report["unexplained_replies"], 0)

    def test_that_bound_excuses_no_value_of_the_wrong_kind(self):
        program = self.queue("if action == 'take' and n == 1: n = True")
        self.drive(self.MODEL, program, result="violated")


class Timers(DrivingCase):
    LAMP = """
        var on: bool
        var lit: list[1] of optional clock
        action press when not on { on = true; lit = [0] }
        spontaneous action off when on and lit[0] >= 300 urgent when lit[0] >= 600 { on = false; lit = [] }"""

    def lamp(self, time, *more):
        return self.program(f"""
            if op == "reset" or action == "press": on, lit = op != "reset", 0
            if action == "elapse": lit += args["n"]
            on = on and lit < {time}
            reply["state"] = dict(on=on, lit=[lit] if on else [])""", *more)

    def test_a_timer_must_not_fire_within_the_step_before_it_is_due(self):
        self.assert_fails(self.LAMP, self.lamp(299), steps=["press", "elapse(300)"], message="^1 unit of time before")
        for time in (300, 450, 600):
            self.drive(self.LAMP, self.lamp(time), "--step-timeout", 0.3, result="holds")

    def test_a_getter_shows_an_early_timer(self):
        hidden = 'reply["state"] = {}\nif action == "get": reply["returns"] = on'
        model = self.LAMP + "\naction get -> bool { return on }"
        self.assert_fails(model, self.lamp(1, hidden), steps=["press", "elapse(300)"], message="^1 unit of time before")
        for time in (300, 600):
            self.drive(model, self.lamp(time, hidden), "--monkey", "smart", "--steps", 200, result="holds")

    def test_a_real_clock_may_be_ahead(self):
        slow = 'if action == "elapse": time.sleep(args["n"] / 2500)'
        model = self.LAMP.replace("lit[0] >= 600", "true")
        program = self.lamp(299, slow, 'del reply["state"]["lit"]')
        self.drive(model, program, "--cover", "actions", result="holds")


class Regressions(DrivingCase):
    def test_a_failure_is_saved_once_and_replayed_first(self):
        folder = self.folder / "regressions"
        fault = 'if n == 3: reply["state"]["n"] = 0'
        self.assert_fails(COUNTER, self.program(COUNTING, fault), "--regressions", folder, steps=["up"] * 3)
        too_short = ("--monkey", "smart", "--steps", 1, "--regressions", folder)
        failure = self.assert_fails(COUNTER, self.program(COUNTING, fault), *too_short, steps=["up"] * 3)
        [saved] = folder.iterdir()
        self.assertIn(f"this is the regression {saved}", failure["notes"])
        self.drive(COUNTER, self.program(COUNTING), "--regressions", folder, result="holds")
        self.assert_refused("test", self.write(COUNTER.replace("up", "rise")), "--regressions", folder, "--",
                            *self.program(COUNTING), message="no action 'up'")
