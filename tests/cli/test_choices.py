"""Choices and member parameters in the commands other than `check`, and against a slow interpreter in `check`."""
import itertools
import json
import random

from driving import DrivingCase, calls
from support import Case, vervet

LOSSY = """
var net: list[2] of 5..7
var got: 0..7
action send(m: 5..7) when len(net) < 2 { either { net.push(m) } or { } }
action deliver(m in net) { net = [x for x in net if x != m]; got = m }
"""
NETWORK = """
if op == "reset": net, got = [], 0
if action == "send" and len(net) < 2 and {keeps}: net.append(args["m"])
if action == "deliver" and args["m"] in net: net, got = [x for x in net if x != args["m"]], {got}
reply["state"] = {{"net": net, "got": got}}
"""
COIN = """
var coin: 0..2
var shown: 0..2
action toss when coin == 0 { choose side in 1..2; coin = side }
action peek -> 0..2 { return coin }
action show when coin != 0 { shown = coin; coin = 0 }
"""
TOSSING = """
if op == "reset": coin, shown = 0, 0
if action == "toss" and coin == 0: coin = {side}
if action == "peek": reply["returns"] = {peek}
if action == "show" and coin != 0: shown, coin = coin, 0
reply["state"] = {{"shown": shown}}
"""
SEEDED = "import random; random.seed(1)"
DRIVERS = ((), ("--monkey", "smart", "--steps", 500), ("--monkey", "vaguely-smart", "--steps", 500))


class Testing(DrivingCase):
    def network(self, keeps="random.random() < 0.7", got='args["m"]', **options):
        return self.program(NETWORK.format(keeps=keeps, got=got), before=SEEDED, **options)

    def coin(self, side="random.randint(1, 2)", peek="coin"):
        return self.program(TOSSING.format(side=side, peek=peek), before=SEEDED)

    def test_any_outcome_is_accepted(self):
        for driver in DRIVERS:
            report = self.drive(LOSSY, self.network(record=True), *driver, result="holds")
            self.assertEqual(report.get("uncovered", []), [])
            sent = {request["args"]["m"] for request in self.requests() if request.get("action") == "deliver"}
            self.assertEqual(sent, {5, 6, 7})

    def test_outcomes_that_are_never_chosen_are_listed(self):
        report = self.drive(LOSSY, self.network(keeps="True"), result="holds")
        self.assertTrue(report["uncovered"])
        self.assertTrue(all("with branch 2" in missed["goal"] for missed in report["uncovered"]), report)

    def test_a_failure_names_the_member_and_replays(self):
        program = self.network(keeps="True", got='min(args["m"], 6)')
        failure = self.assert_fails(LOSSY, program, steps=["send(7)", "deliver(7)"])
        self.assertEqual(failure["trace"]["steps"][0]["choices"], [{"either": 1}])
        saved = self.write(json.dumps(failure["trace"]), "trace.json")
        self.drive(LOSSY, program, "--replay", saved, result="violated")
        self.drive(LOSSY, self.network(), "--replay", saved, result="holds")
        failure["trace"]["steps"][1]["args"]["m"] = 5
        self.assert_refused("test", self.model(LOSSY), "--replay", self.write(json.dumps(failure["trace"]), "t.json"),
                            "--", *program, message="not a member")

    def test_a_hidden_choice_shows_later(self):
        for driver in DRIVERS:
            for side in ("random.randint(1, 2)", "2"):
                self.drive(COIN, self.coin(side), *driver, result="holds")
        self.assertEqual(self.drive(COIN, self.coin())["uncovered"], [])
        missed = [entry["goal"] for entry in self.drive(COIN, self.coin("2"))["uncovered"]]
        self.assertIn("toss with side = 1 from coin = 0, shown = 0", missed)

    def test_replies_must_fit_one_run(self):
        failure = self.drive(COIN, self.coin("1", peek="2 if coin else 0"), result="violated")["failure"]
        self.assertEqual(calls(failure["trace"]), ["toss", "peek", "show"])
        self.assert_fails(COIN, self.coin("1", peek="0"), steps=["toss", "peek"], message="none of the 2 outcomes")

    def test_what_may_be_forbidden_is_not_sent(self):
        model = COIN + "action win when coin == 1 { coin = 0 }"
        program = self.program("if action == 'win': assert coin == 1; coin = 0",
                               TOSSING.format(side="random.randint(1, 2)", peek="coin"), before=SEEDED)
        self.drive(model, program, "--monkey", "smart", "--steps", 500, result="holds")
        self.assertNotEqual(self.drive(model, program)["result"], "violated")

    def test_an_observed_member(self):
        model = LOSSY.replace("deliver(m in", "deliver(observed m in")
        for member, result in (("random.choice(net)", "holds"), ("12 - net[0]", "violated")):
            program = self.program(f"if action == 'deliver': args = reply['observed'] = {{'m': {member}}}",
                                   NETWORK.format(keeps="True", got='args["m"]'), before=SEEDED)
            self.drive(model, program, result=result)


class Comparing(Case):
    def diff(self, old, new):
        return vervet("diff", self.write(old, "old.vet"), self.write(new, "new.vet"))

    def test_steps_are_matched_by_meaning(self):
        by_type = LOSSY.replace("deliver(m in net)", "deliver(m: 0..9) when m in net")
        swapped = LOSSY.replace("{ net.push(m) } or { }", "{ } or { net.push(m) }")
        for other in (by_type, swapped):
            self.assertEqual(self.diff(LOSSY, other).returncode, 0)

    def test_a_missing_outcome_or_member_differs(self):
        for change, says in ((("either { net.push(m) } or { }", "net.push(m)"), "no outcome of this step"),
                             (("in net) {", "in net) when m != 6 {"), "deliver(6) is enabled in the")):
            for pair in ((LOSSY, LOSSY.replace(*change)), (LOSSY.replace(*change), LOSSY)):
                run = self.diff(*pair)
                self.assertEqual(run.returncode, 1)
                self.assertIn(says, run.stdout)

    def test_a_guess_is_no_difference(self):
        renamed = COIN.replace("coin", "hidden").replace("hidden = side", "hidden = 3 - side")
        self.assertEqual(self.diff(COIN, renamed).returncode, 3)

    def test_pictures_and_walks_name_members(self):
        model = self.write(LOSSY)
        for command in ("graph", "walk"):
            self.assertIn("deliver(6)", vervet(command, model).stdout)


class Mutating(Case):
    def test_a_range_is_narrowed_but_never_widened(self):
        model = self.write("""var n: 1..2 = 2
            var x: 0..3
            def last() = n - 1
            action by_value(i in 0..n - 1) { x = i }
            action by_slot(i in x..x + 1) when i < 3 { x = i }
            action chosen { choose i in 0..last(); x = i }
            """)
        report = json.loads(vervet("mutate", model, "--format", "json").stdout)
        self.assertEqual(report["equivalent_mutants"], [])
        changes = {mutant["change"] for mutant in report["survivors"] + report["killed_mutants"]}
        self.assertLessEqual({"`n - 1` becomes `n - 2`", "`x + 1` becomes `x + 0`", "`0` becomes `1`"}, changes)
        self.assertNotIn("`x + 1` becomes `x + 2`", changes)

    def test_what_a_step_waits_for_is_dropped_wherever_it_stands(self):
        model = self.write("""var x: 0..2
            action a { x = (x + 1) % 3; await x != 2 }
            action b { choose k in 0..2 if k != 2; x = k }
            invariant small: x < 2
            """)
        report = json.loads(vervet("mutate", model, "--format", "json").stdout)
        self.assertLessEqual({"the condition `x != 2` is dropped", "the condition `k != 2` is dropped"},
                             {mutant["change"] for mutant in report["killed_mutants"]})


class RandomAction:
    """The text of an action over `x` and `q`, and a function from a state to the list of its outcomes."""

    def __init__(self, rng):
        self.rng, self.names = rng, itertools.count()
        self.text, self.run = self.block(3)

    def block(self, depth):
        parts = [self.statement(depth) for _ in range(self.rng.randint(1, 2))]

        def run(state):
            states = [state]
            for _, part in parts:
                states = [after for before in states for after in part(before)]
            return states
        return "{ " + "; ".join(text for text, _ in parts) + " }", run

    def statement(self, depth):
        k, name = self.rng.randrange(4), f"v{next(self.names)}"
        kind = self.rng.randrange(9 if depth > 1 else 5)
        if kind == 0:
            return f"await x != {k}", lambda s: [s] * (s[0] != k)
        if kind == 1:
            return f"if len(q) < 3 {{ q.push(x) }} else {{ q = [{k}] }}", \
                lambda s: [(s[0], s[1] + (s[0],) if len(s[1]) < 3 else (k,))]
        if kind == 2:
            return "x = any_above(x)", lambda s: [(v % 4, s[1]) for v in range(s[0] + 1, 5)]
        if kind < 5:
            text, values = self.rng.choice([("0..2", lambda s: range(3)), ("q", lambda s: set(s[1])),
                                            ("x..x+1", lambda s: (s[0], s[0] + 1)),
                                            ("1..x", lambda s: range(1, s[0] + 1)), ("{x, 2}", lambda s: {s[0], 2})])
            return f"choose {name} in {text} if {name} != {k}; x = (x + {name}) % 4", \
                lambda s: [((s[0] + v) % 4, s[1]) for v in values(s) if v != k]
        (text, run), (other_text, other) = self.block(depth - 2), self.block(depth - 1)
        if kind == 5:
            return f"either {text} or {other_text}", lambda s: run(s) + other(s)
        if kind == 6:
            return f"if x < {k} {text} else {other_text}", lambda s: run(s) if s[0] < k else other(s)

        def twice(state):
            return [last for middle in run(state) for last in run(middle)]
        if kind == 7:
            return f"for {name} in 0..1 {text}", twice
        return f"var {name} = 0; while {name} < 2 {{ {name} += 1; if true {text} }}", twice


class AgainstAnInterpreter(Case):
    def test_counts_and_enabled(self):
        compared = 0
        for seed in range(30):
            rng = random.Random(seed)
            actions = [RandomAction(rng) for _ in range(3)]
            seen, pending, transitions, enabled = {(0, ())}, [(0, ())], 0, []
            while pending:
                state = pending.pop()
                outcomes = [action.run(state) for action in actions]
                if outcomes[0]:
                    enabled.append(f"x == {state[0]} and q == {list(state[1])}")
                for after in itertools.chain(*outcomes):
                    transitions += 1
                    if after not in seen:
                        seen.add(after)
                        pending.append(after)
            lines = ["var x: 0..3", "var q: list[3] of 0..3",
                     "def any_above(n: 0..3) -> 0..3 { choose v in n+1..4; return v % 4 }",
                     *(f"action a{i} {action.text}" for i, action in enumerate(actions)),
                     f"invariant agrees: enabled(a0) == ({' or '.join(enabled) or 'false'})"]
            run = vervet("check", self.write("\n".join(lines)), "--format", "json", "--reduction", "off")
            if "more outcomes than the limit" in run.stdout + run.stderr:
                continue
            compared += 1
            with self.subTest(seed=seed):
                self.assertTrue(run.stdout, run.stderr)
                counts = [f"states={len(seen)}", f"transitions={transitions}"]
                self.assert_report(json.loads(run.stdout), [*counts, "errors=holds", "agrees=holds"])
        self.assertGreater(compared, 20)


class FairnessAgainstATwin(Case):
    """The twin gives each constraint steps of its own, so that no constraint depends on the state."""

    @staticmethod
    def models(rng):
        def test():
            return f"x {rng.choice(['==', '!=', '<', '>='])} {rng.randrange(1, 3)}"

        def fair():
            return rng.choice(["fair", "strong fair"])
        guard, condition, effect = test(), test(), f"x = (x + {rng.randrange(1, 3)}) % 3"
        taking = f"and (m != 0 or {test()}) {{ q = [y for y in q if y != m] }}"
        shared = ["var x: 0..2", "var q: list[2] of 0..2", "action put(v: 0..2) when len(q) < 2 { q.push(v) }",
                  f"action turn when {test()} {{ x = (x + 1) % 3 }}", rng.choice(["", "fair turn"])]
        properties = [*(f"ltl leaves_{v}: leads_to({v} in q, {v} not in q)" for v in range(3)),
                      *(f"ltl moves_{v}: leads_to(x == {v}, x != {v})" for v in range(3)),
                      "ctl stays: AG(0 in q implies EG(0 in q))"]
        first, second, only = fair(), fair(), rng.choice(["true", "m != 1"])
        model = [f"action move when {guard} {{ {effect} }}", f"action take(m in q) when true {taking}",
                 f"{first} move when {condition}", f"{second} take(m) when {only}"]
        twin = [f"action move(b: bool) when {guard} and b == ({condition}) {{ {effect} }}",
                f"action take(m: 0..2) when m in q {taking}", f"{first} move(true)",
                *(f"{second} take({v})" for v in range(3) if only == "true" or v != 1)]
        return ["\n".join(shared + own + properties) for own in (model, twin)]

    def test_verdicts_agree(self):
        seen = set()
        for seed in range(25):
            reports = [self.check(self.write(text)) for text in self.models(random.Random(seed))]
            results = [[(one["name"], one["result"]) for one in report["properties"]] for report in reports]
            self.assertEqual(*results, seed)
            seen.update(results[0])
        self.assertLessEqual({("leaves_0", "holds"), ("leaves_0", "violated"), ("moves_1", "holds")}, seen)
