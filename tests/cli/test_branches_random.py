"""The cover of branches on random models, against an interpreter that notes each goal as it meets it."""
import itertools
import random
import re

from walking import WalkCase, reachable_goals

MEMBERS = "ABC"


class RandomBranches:
    """Code is a tree of tuples. Each comparison and each arm has a line of its own, which is the number of its goal."""

    def __init__(self, seed):
        self.rng, self.numbers = random.Random(seed), itertools.count()
        self.is_ok = (self.rng.choice(["and", "or", "implies"]), self.comparison("n"), self.comparison("n"))
        self.function = self.value(2, "n")
        self.actions = [(self.guard(2), self.statement(2)) for _ in range(3)]
        self.source = "enum E { A, B, C }\nvar e: E\nvar x: 0..2\nvar y: 0..2\n"
        self.source += f"def is_ok(n: 0..2) = {self.text(self.is_ok)}\ndef f(n: 0..2) = {self.text(self.function)}\n"
        self.source += "action turn(to: E) { e = to; x = (x + 1) % 3 }\n"
        for number, (guard, body) in enumerate(self.actions):
            self.source += f"action a{number} when ({self.text(guard)}) {{ {self.text(body)} }}\n"
        self.number_on_line = {index: int(found[1]) for index, line in enumerate(self.source.split("\n"), 2)
                               if (found := re.search(r"// (\d+)$", line))}

    def comparison(self, names="xy"):
        return "test", next(self.numbers), self.rng.choice(names), self.rng.choice(["==", "!=", "<", ">"]), \
            self.rng.randrange(3)

    def guard(self, depth):
        kind = self.rng.choice(["test", "is_ok"] + ["and", "or", "implies", "not"] * depth)
        if kind in ("test", "is_ok"):
            return self.comparison() if kind == "test" else (kind, next(self.numbers), self.rng.choice("xy"))
        return kind, *(self.guard(depth - 1) for _ in range(1 if kind == "not" else 2))

    def value(self, depth, names="xy"):
        kind = self.rng.choice(["atom"] + (["choice", "select"] + ["f"] * (names != "n")) * depth)
        if kind == "choice":
            return kind, self.comparison(names), self.value(depth - 1, names), self.value(depth - 1, names)
        if kind == "select":
            return kind, *((next(self.numbers), self.value(0, names)) for _ in MEMBERS)
        return kind, self.rng.choice(names if kind == "f" else names + "012")

    def statement(self, depth):
        kind = self.rng.choice(["set"] + ["if", "match"] * depth)
        if kind == "if":
            return kind, self.comparison(), self.statement(depth - 1), self.statement(depth - 1)
        if kind == "match":
            return kind, *((next(self.numbers), self.statement(depth - 1)) for _ in MEMBERS)
        return kind, self.rng.choice("xyy"), self.value(1)

    def text(self, code):
        kind, *parts = code
        if kind in ("select", "match"):
            form = "{} => {{ {} }}" if kind == "match" else "{} => {}"
            arms = (f"// {number}\n" + form.format(member, self.text(arm))
                    for member, (number, arm) in zip(MEMBERS, parts))
            return f"match e {{ {', '.join(arms)} }}"
        return {"test": "(// {}\n{} {} {})", "is_ok": "(// {}\nis_ok({}))", "not": "(not {})", "atom": "{}",
                "f": "f({})", "choice": "(if {} then {} else {})", "if": "if {} {{ {} }} else {{ {} }}",
                "set": "{} = {}"}.get(kind, f"({{}} {kind} {{}})").format(
            *(self.text(part) if isinstance(part, tuple) else part for part in parts))

    def decide(self, guard, names, call=None):
        """The guard's value, and the comparisons that would each change it on their own, with their values."""
        kind, *parts = guard
        if kind == "test":
            truth = eval(f"{names[parts[1]]} {parts[2]} {parts[3]}")
            return truth, {(parts[0], truth, call)}
        if kind == "is_ok":
            return self.decide(self.is_ok, {"n": names[parts[1]]}, parts[0])
        values, deciding = zip(*(self.decide(part, names, call) for part in parts))
        if kind == "not":
            return not values[0], deciding[0]
        apply = {"and": lambda a, b: a and b, "or": lambda a, b: a or b, "implies": lambda a, b: not a or b}[kind]
        a, b = values
        return apply(a, b), (deciding[0] if apply(not a, b) != apply(a, b) else set()) | \
            (deciding[1] if apply(a, not b) != apply(a, b) else set())

    def run(self, code, names, met):
        kind, *parts = code
        if kind in ("if", "choice"):
            truth, goals = self.decide(parts[0], names)
            met |= goals
            return self.run(parts[1 if truth else 2], names, met)
        if kind in ("select", "match"):
            number, arm = parts[MEMBERS.index(names["e"])]
            met.add((number, None, None))
            return self.run(arm, names, met)
        if kind == "f":
            return self.run(self.function, {**names, "n": names[parts[0]]}, met)
        if kind == "set":
            names[parts[0]] = self.run(parts[1], names, met)
        return eval(parts[0], {}, names)

    def step(self, state, action, to=None):
        """The next state, the goals that are met, and whether the action is refused."""
        if action == "turn":
            return (to, (state[1] + 1) % 3, state[2]), {action}, False
        names = dict(zip("exy", state))
        guard, body = self.actions[int(action[1])]
        is_allowed, deciding = self.decide(guard, names)
        met = deciding - self.met_by_every_step(guard, True)
        if is_allowed:
            met.add(action)
            self.run(body, names, met)
        return tuple(names.values()), met, not is_allowed

    def met_by_every_step(self, guard, truth, call=None):
        """The values that the guard demands. The goal of the action stands for those."""
        kind, *parts = guard
        if kind == "test":
            return {(parts[0], truth, call)}
        if kind == "is_ok":
            return self.met_by_every_step(self.is_ok, truth, parts[0])
        if kind != "not" and (kind == "and") != truth:
            return set()
        return {goal for index, part in enumerate(parts)
                for goal in self.met_by_every_step(part, truth != (index == 0 and kind in ("not", "implies")), call)}

    def moves(self, state):
        requests = [("turn", to) for to in MEMBERS] + [(f"a{number}",) for number in range(len(self.actions))]
        return [self.step(state, *request)[:2] for request in requests]

    def goal_named(self, name):
        lines = [int(line) for line in re.findall(r"\.vet:(\d+):", name)]
        if not lines:
            return name
        # A negated comparison is one condition, which begins on the line before the comparison.
        negations = name.count("not (")
        lines[0] += negations > 0
        number, call, *_ = [self.number_on_line[line] for line in lines] + [None]
        truth = re.search("' is (true|false)", name)
        return number, truth and (truth[1] == "true") == (negations % 2 == 0), call


class Branches(WalkCase):
    def test_the_walks_meet_every_goal_that_a_run_can_and_no_such_goal_is_called_impossible(self):
        for seed in range(15):
            model = RandomBranches(seed)
            with self.subTest(seed=seed, model=model.source):
                report = self.walk(self.write(model.source), "--cover", "branches")
                met = set()
                for walk in report["walks"]:
                    state = ("A", 0, 0)
                    for taken in walk["steps"]:
                        state, goals, is_refused = model.step(state, taken["action"], *taken.get("args", {}).values())
                        self.assertEqual((dict(zip("exy", state)), is_refused),
                                         (taken["state"], taken.get("refused", False)))
                        met |= goals
                self.assertEqual(met, reachable_goals([(("A", 0, 0), set())], model.moves))
                self.assertEqual(report["covered"], len(met))
                self.assertFalse(met & {model.goal_named(goal["goal"]) for goal in report["impossible"]})
