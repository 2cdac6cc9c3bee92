"""Clocks against a plain counter that ticks, and time in traces, walks and tests."""
import json
import random
import sys

from support import Case, large, vervet

CROSSING = "models/crossing.vet"
SESSION = """
const TIMEOUT = 30
var open: bool
var idle: clock
action log_in when not open { open = true; idle = 0 }
action request when open and idle >= 10 { idle = 0 }
urgent action expire when open and idle >= TIMEOUT { open = false }
reachable overdue: open and idle >= TIMEOUT
"""
# It fails if time passes when the session is due, and gives its own clock, which never stops.
SESSION_PROGRAM = """
import json, sys
timeout = int(sys.argv[1])
for line in sys.stdin:
    request = json.loads(line)
    action = request.get("action")
    if request["op"] == "reset":
        is_open, idle = False, 0
    elif action == "elapse":
        assert not (is_open and idle >= 30), "time passed while an urgent action was enabled"
        idle += request["args"]["n"]
    elif action == "log_in" and not is_open or action == "request" and is_open and idle >= 10:
        is_open, idle = True, 0
    elif action == "expire" and idle >= timeout:
        is_open = False
    print(json.dumps({"state": {"open": is_open, "idle": idle}}), flush=True)
"""
UNIT = 3
CEILING = 3 * UNIT + 1


def random_twins(seed):
    """A timed model, and the same with counters that an ordinary action adds 1 to."""
    rng = random.Random(seed)
    signs = [">=", ">=", "<=", "=="] + (["<", ">", "!="] if seed % 3 == 0 else [])

    def comparison(among):
        return f"{rng.choice('xy')} {rng.choice(among)} {UNIT * rng.randint(1, 3)}"

    def condition(among):
        return rng.choice([comparison(among), f"({comparison(among)} {rng.choice(['and', 'or'])} {comparison(among)})"])

    timed, flat, urgent = [], [], []
    for index in range(4):
        is_urgent = rng.random() < 0.4
        guard = f"at == {index % 3} and {condition(['>='] if is_urgent and seed % 5 else signs)}"
        body = f"at = {(index + 1) % 3 if index < 3 else rng.randrange(3)}; {rng.choice(['x = 0', 'y = 0', ''])}"
        if seed % 7 == 0:
            body += f"\nif {comparison(signs)} {{ }} else if {comparison(signs)} {{ y = 0 }}"
        timed.append(f"{'urgent ' * is_urgent}action a{index} when {guard} {{ {body} }}")
        flat.append(f"action a{index} when {guard} {{ {body} }}" + f"\nfair a{index}" * is_urgent)
        urgent += [f"({guard})"] * is_urgent
    can_tick = f"not ({' or '.join(urgent or ['false'])})"
    deadline = UNIT * rng.randint(1, 3)
    shared = f"""
        invariant safe: at != {rng.randrange(3)} or {condition(signs)}
        reachable seen: at == {rng.randrange(3)} and {condition(signs)}
        ltl live: leads_to(at == 1, at == 2)
    """
    timed = "var at: 0..2\nvar x: clock\nvar y: clock\n" + "\n".join(timed) + shared
    timed += f"ltl prompt: leads_to(at == 1, at == 2, within: {deadline})"
    flat = f"var at: 0..2\nvar x: 0..{CEILING}\nvar y: 0..{CEILING}\n" + "\n".join(flat) + shared
    flat += f"""
        action tick when {can_tick} {{ x = min(x + 1, {CEILING}); y = min(y + 1, {CEILING}) }}
        fair tick
        var pending: bool
        var waited: 0..{deadline + 1}
        after _ {{ pending = at != 2 and (pending or at == 1); if not pending {{ waited = 0 }} }}
        after tick {{ if pending {{ waited = min(waited + 1, {deadline + 1}) }} }}
        invariant prompt: waited <= {deadline}
        ctl time: AG(EF({can_tick}))
    """
    return timed, flat


class Time(Case):
    def violations(self, report):
        names = ["deadlock", "errors", "time", "safe", "seen", "live", "prompt"]
        results = {entry["name"]: entry["result"] for entry in report["properties"]}
        return {name: results[name] == "violated" for name in names}, results["time"] == "incomplete"

    def compare_with_counters(self, seeds):
        waits, seen = set(), set()
        for seed in seeds:
            timed, flat = random_twins(seed)
            with self.subTest(seed=seed, model=timed):
                report = self.check(self.write(timed), "--threads", 1)
                found, is_time_undecided = self.violations(report)
                wanted, _ = self.violations(self.check(self.write(flat), "--threads", 1))
                if is_time_undecided:
                    wanted["time"] = False
                self.assertEqual(found, wanted)
                seen |= set(found.items())
                waits |= {step["args"]["n"] % UNIT == 0 for entry in report["properties"] if "trace" in entry
                          for step in entry["trace"]["steps"] if step["action"] == "elapse"}
        return waits, seen

    def test_clocks_agree_with_counters(self):
        self.compare_with_counters(range(6))

    @large
    def test_clocks_agree_with_counters_on_many_models(self):
        waits, seen = self.compare_with_counters(range(6, 50))
        self.assertEqual(waits, {False, True})
        self.assertLessEqual({(name, result) for name in ["deadlock", "safe", "seen", "live", "prompt"]
                              for result in (False, True)}, seen)

    def test_milliseconds_cost_what_seconds_do(self):
        seconds, milliseconds = self.check(CROSSING), self.check(CROSSING, "-DSECOND=1000")
        self.assert_report(milliseconds, [f"{key}={seconds[key]}" for key in ("states", "transitions", "depth")])

    def test_a_strict_comparison_is_named(self):
        run = vervet("check", self.write(SESSION.replace("idle >= 10", "idle > 10")))
        self.assertRegex(run.stderr, r"model.vet:6:\d+: warning: time passes 1 unit at a time, not 10, because")

    def test_walks_fold_their_waiting(self):
        walks = json.loads(vervet("walk", CROSSING, "--cover", "transitions", "--format", "json").stdout)["walks"]
        waits = [step["args"].get("n", 0) for walk in walks for step in [*walk["steps"], {"args": {}}]]
        self.assertGreater(max(waits), 1)
        self.assertFalse([pair for pair in zip(waits, waits[1:]) if all(pair)])

    def run_session(self, timeout, *options):
        program = self.write(SESSION_PROGRAM, "session.py")
        return vervet("test", self.write(SESSION), "--format", "json", *options, "--", sys.executable, program, timeout)

    def test_a_program_is_told_how_long_to_wait(self):
        for options in [[], ["--monkey", "vaguely-smart", "--steps", 300]]:
            run = self.run_session(30, "--seed", 1, *options)
            self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        failure = self.run_session(31, "--seed", 1).stdout
        steps = [(step["action"], step["args"]) for step in json.loads(failure)["failure"]["trace"]["steps"]]
        self.assertEqual(steps, [("log_in", {}), ("elapse", {"n": 30}), ("expire", {})])
        saved = self.write(failure, "failure.json")
        self.assertEqual([self.run_session(timeout, "--replay", saved).returncode for timeout in (30, 31)], [0, 1])

    def test_a_replay_waits_for_any_time_that_the_model_allows(self):
        def replay(wait):
            steps = [{"action": "log_in"}, {"action": "elapse", "args": {"n": wait}, "state": {"idle": wait}}]
            return self.run_session(30, "--replay", self.write(json.dumps({"start": {}, "steps": steps}), "t.json"))

        self.assertEqual(replay(25).returncode, 0)
        self.assertIn("the model lets only 30 pass here", replay(40).stderr)

    def test_a_timed_model_may_come_from_a_pipe(self):
        model = SESSION + "invariant quick: not open or idle < 20"
        run = vervet("check", "/dev/stdin", input=model)
        self.assertEqual(run.returncode, 1, run.stdout + run.stderr)
        self.assertRegex(run.stdout, "violated +.*quick")
        run = vervet("diff", "/dev/stdin", self.write(SESSION), input=SESSION.replace("= 30", "= 25"))
        self.assertEqual(run.returncode, 1, run.stdout + run.stderr)
        self.assertEqual(vervet("diff", "/dev/stdin", self.write(SESSION), input=SESSION).returncode, 0)

    def test_diff_counts_time_alike_in_both_models(self):
        old = self.write(SESSION, "old.vet")
        self.assertEqual(vervet("diff", old, self.write(SESSION + "reachable long: idle >= 45")).returncode, 0)
        self.assertRegex(vervet("diff", old, old, "--new-define", "TIMEOUT=25").stdout, r"elapse\(25\)")


class Assumptions(Case):
    MODEL = "var n: 0..3\naction up assume n < 2 { n += 1 }\naction down when n > 0 { n -= 1 }\n"

    def test_a_cut_step_is_never_sent(self):
        program = self.write("""
import json, sys
for line in sys.stdin:
    action = json.loads(line).get("action")
    n = {"up": lambda: n + 1, "down": lambda: max(n - 1, 0), None: lambda: 0}[action]()
    assert n <= 2
    print(json.dumps({"state": {"n": n}}), flush=True)
""", "counter.py")
        for options in [[], *(["--monkey", kind, "--steps", 200] for kind in ("dumb", "vaguely-smart", "smart"))]:
            run = vervet("test", self.write(self.MODEL), "--seed", 1, *options, "--", sys.executable, program)
            self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
            self.assertIn("'n < 2' in up", run.stdout)

    def test_reports_count_the_cuts(self):
        model = self.write(self.MODEL + "invariant small: n <= 2")
        for command in [["check"], ["walk"], ["mutate"], ["diff", model]]:
            report = json.loads(vervet(*command, model, "--format", "json").stdout)
            self.assertEqual([(entry["name"], entry["cut"]) for entry in report["assumptions"]], [("'n < 2' in up", 1)])
        for format_name in ["junit", "sarif", "markdown", "html"]:
            self.assertRegex(vervet("check", model, "--format", format_name).stdout, r" in up.{1,12}\b1\b")

    def test_diff_tells_a_cut_step_from_a_disabled_one(self):
        run = vervet("diff", self.write(self.MODEL, "old.vet"), self.write(self.MODEL.replace("assume", "when")))
        self.assertIn("up is enabled in the old model, and not in the new", run.stdout)
