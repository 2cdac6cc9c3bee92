"""Covers of branches, refusals and mutants, each against a slow and obvious version."""
import itertools
import json
import random
import re

from support import large, vervet
from walking import WalkCase, cheapest_cover, reachable_goals

STATES = list(itertools.product(range(3), repeat=2))
EFFECTS = ["x = (x + 1) % 3", "y = (y + 1) % 3", "x = y", "y = 0", "x = max(x - 1, 0)", "y = min(x + y, 2)"]


class RandomModel:
    """Its code is both Vervet's and Python's. A guard is a comparison, or an operator with a list of guards."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.guards = [self.guard(2 if number else 0) for number in range(4)]
        self.guards[0] = "x + y >= 0"
        self.effects = [EFFECTS[0], *self.rng.sample(EFFECTS[1:], 3)]

    def guard(self, depth):
        if depth == 0 or self.rng.random() < 0.3:
            return f"{self.rng.choice('xy')} {self.rng.choice(['==', '!=', '<', '>'])} {self.rng.randrange(3)}"
        operator = self.rng.choice(["and", "and", "or", "not"])
        return operator, [self.guard(depth - 1) for _ in range(1 if operator == "not" else 2)]

    def text(self, guard):
        if isinstance(guard, str):
            return guard
        parts = [f"({self.text(part)})" for part in guard[1]]
        return f"not {parts[0]}" if guard[0] == "not" else f" {guard[0]} ".join(parts)

    def source(self):
        return "var x: 0..2\nvar y: 0..2\n" + "".join(
            f"action a{number} when {self.text(guard)} {{ {effect} }}\n"
            for number, (guard, effect) in enumerate(zip(self.guards, self.effects)))

    def value(self, guard, state):
        return eval(self.text(guard), dict(zip("xy", state)))

    def deciding(self, guard, state, path):
        """The paths to the comparisons that decide the guard on their own."""
        if isinstance(guard, str):
            return {path}
        operator, parts = guard
        values = [self.value(part, state) for part in parts]
        return {found for index, part in enumerate(parts)
                if all(value == (operator == "and") for value in values[:index] + values[index + 1:])
                for found in self.deciding(part, state, (*path, index))}

    def refusal_moves(self, state):
        """For each action, the next state and the conditions that forbid it on their own."""
        return [(step(self.text(guard), effect, state) or state,
                 set() if self.value(guard, state) else self.deciding(guard, state, (number,)))
                for number, (guard, effect) in enumerate(zip(self.guards, self.effects))]


def step(guard, effect, state):
    """The next state, "error", or None if the action is forbidden."""
    names = dict(zip("xy", state))
    if not eval(guard, names):
        return None
    exec(effect, names)
    return (names["x"], names["y"]) if (names["x"], names["y"]) in STATES else "error"


def actions_of(source):
    return re.findall(r"action a\d when (.*) \{ ?(.*?) ?\}", source)


def numbers_of(walk):
    return [int(taken["action"][1:]) for taken in walk["steps"]]


class Conditions(WalkCase):
    def test_the_cover_of_refusals_of_a_random_model_is_whole_and_the_cheapest(self):
        for seed in range(12):
            model = RandomModel(seed)
            with self.subTest(model=model.source()):
                report = self.walk(self.write(model.source()), "--cover", "refusals")
                met = set()
                for walk in report["walks"]:
                    state = (0, 0)
                    for number, taken in zip(numbers_of(walk), walk["steps"]):
                        self.assertEqual(taken.get("refused", False), not model.value(model.guards[number], state))
                        state, goals = model.refusal_moves(state)[number]
                        met |= goals
                starts = [((0, 0), set())]
                self.assertEqual(met, reachable_goals(starts, model.refusal_moves))
                self.assertEqual((report["covered"], report["goals"]), (len(met), len(met)))
                self.assertEqual(report["cost"], cheapest_cover(starts, model.refusal_moves, 10))

    def names(self, source, cover="branches"):
        """The goals that are met, apart from those of the actions, and the infeasible ones."""
        path = self.write(source)
        report = self.walk(path, "--cover", cover)
        self.assertEqual(report["result"], "holds")
        return report, {goal["goal"].split(" at ")[0] for goal in report["impossible"]}

    def test_each_alternative_of_a_guard_allows_a_step_on_its_own(self):
        report, infeasible = self.names("""var x: 0..3
def is_odd(n: 0..3) = n == 1 or n == 3
action up when x < 3 { x += 1 }
action go when is_odd(x) or x > 2 {}
""")
        self.assertEqual(infeasible, {"'n == 3' is true on its own for go", "'x > 2' is true on its own for go"})
        steps = [(taken["action"], taken["state"]["x"], "refused" in taken) for taken in report["walks"][0]["steps"]]
        self.assertLessEqual({("go", 1, False), ("up", 3, True)}, set(steps))

    def test_a_condition_that_is_an_error_where_another_is_false_does_not_hide_that(self):
        report, infeasible = self.names("""var q: list[2] of bool
action put(b: bool) when len(q) < 2 { q = q + [b] }
action peek when len(q) > 0 and q[0] {}
""", "refusals")
        self.assertEqual((report["goals"], infeasible), (3, set()))

    def test_branches_of_expressions_and_of_the_functions_of_a_guard(self):
        report, infeasible = self.names("""var x: 0..3
def may_go() -> bool {
  if x == 3 { return false }
  if x * x == 5 { return false }
  return true
}
action go when may_go() { x = if x < 2 then x + 1 else (if x == 0 then 0 else 3) }
""")
        self.assertEqual(infeasible, {"'x * x == 5' is true", "'x == 0' is true"})
        self.assertEqual((report["goals"], report["steps"]), (8, 4))

    def test_a_branch_that_a_false_condition_skips_is_not_met(self):
        _, infeasible = self.names("""var x: 0..3
def sign(n: 0..3) = if n == 0 then 0 else 1
action go { x = if x > 0 and sign(x) == 1 then sign(x) else x + 1 }
""")
        self.assertEqual(infeasible, {"'n == 0' is true"})

    def test_check_lists_the_same_dead_code_and_keeps_its_verdict(self):
        path = self.write("var x: 0..2\naction go when x >= 0 { if x > 2 { x = 0 } else { x = (x + 1) % 3 } }\n")
        report, walks = self.check(path, "--cover", "branches"), self.walk(path, "--cover", "branches")
        self.assertEqual((report["result"], len(walks["impossible"])), ("holds", 2))
        self.assertEqual(report["branches"], {"reached": 2, "infeasible": walks["impossible"], "not_found": []})
        limited = self.check(path, "--cover", "branches", "--max-states", "2")["branches"]
        self.assertEqual((limited["infeasible"], len(limited["not_found"])), ([], 2))


class Mutants(WalkCase):
    @large
    def test_the_walks_tell_a_random_model_from_each_mutant_that_differs(self):
        for seed in range(4):
            source = RandomModel(seed).source()
            with self.subTest(model=source):
                self.assert_kills_all(source)

    def mutants_of(self, source):
        """The actions of the source after each edit that `vervet mutate` lists."""
        report = json.loads(vervet("mutate", self.write(source), "--format", "json", "--deadlock", "off").stdout)
        for edit in report["survivors"] + report["killed_mutants"] + report["equivalent_mutants"]:
            lines = source.split("\n")
            line, start = lines[edit["line"] - 1], edit["column"] - 1
            lines[edit["line"] - 1] = line[:start] + edit["replacement"] + line[start + len(edit["original"]):]
            yield actions_of(re.sub("true|false", lambda word: word[0].title(), "\n".join(lines)))

    def assert_kills_all(self, source):
        actions = actions_of(source)
        reachable = reachable_goals([((0, 0), {(0, 0)})], lambda state: [
            (target, {target}) for action in actions if (target := step(*action, state))])
        report = self.walk(self.write(source), "--cover", "mutants")
        tried = set()
        for walk in report["walks"]:
            state = (0, 0)
            for number in numbers_of(walk):
                tried.add((number, state))
                state = step(*actions[number], state) or state
        different = equivalent = 0
        for mutant in self.mutants_of(source):
            killers = {(number, state) for number, action in enumerate(actions) for state in reachable
                       if step(*action, state) != step(*mutant[number], state)}
            allowed = {(number, state) for number, state in killers if step(*actions[number], state)}
            self.assertTrue(not killers or (allowed or killers) & tried, mutant)
            different, equivalent = different + bool(killers), equivalent + (not killers)
        self.assertEqual((report["result"], report["covered"], report["goals"]), ("holds", different, different))
        self.assertEqual([goal["reason"] for goal in report.get("excused", [])],
                         ["it is equivalent to the model"] * equivalent)

    def test_a_mutant_whose_loop_does_not_end_is_cut_short(self):
        # A million rounds of the outer loop, in each state, would take many minutes.
        report = self.walk(self.write("""var n: 0..5
action up when n < 5 { n += 1 }
action total -> 0..6 {
  var i = 0
  var t = 0
  while i < n {
    for j in 0..4999 { t = (t * 3 + j) % 7 }
    i += 1
  }
  return t
}
"""), "--cover", "mutants")
        self.assertEqual(report["result"], "holds")

    def test_a_mutant_is_not_cut_short_where_the_model_has_a_long_loop_too(self):
        report = self.walk(self.write("var x: bool\naction go { var k = 0; while k < 5000 { k += 1 }; x = not x }\n"),
                           "--cover", "mutants")
        excused = [goal["goal"].split(" at ")[0] for goal in report["excused"]]
        self.assertIn("`k < 5000` becomes `k <= 5000`", excused)
        self.assertNotIn("`k += 1` is dropped", excused)

    def test_a_mutant_that_only_adds_an_outcome_is_not_called_equivalent(self):
        report = self.walk(self.write("""var x: 0..2
action pick { choose n in 0..2 if n < 2; x = n }
"""), "--cover", "mutants")
        reasons = {goal["goal"].split(" at ")[0]: goal["reason"] for goal in report["excused"]}
        self.assertIn("allows more", reasons["`n < 2` becomes `n <= 2`"])
        self.assertEqual(report["result"], "holds")

    def test_a_doctest_leaves_out_what_needs_a_forbidden_step(self):
        run = vervet("walk", self.write("var x: 0..1\naction up when x == 0 { x = 1 }\n"), "--cover", "mutants",
                     "--format", "doctest")
        self.assertEqual((run.returncode, run.stdout.count('"up"')), (0, 1))
        self.assertRegex(run.stderr, "excused  the guard `x == 0` is dropped .*: it needs a forbidden step")
