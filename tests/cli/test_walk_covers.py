"""Replays every cover on an independent copy of each model, and compares small ones with the optimum."""
import itertools
import random

from support import ROOT, SANITIZED, large
from walking import WalkCase, cheapest_cover, reachable_goals

COVERS = ("states", "transitions", "actions", "pairs", "pairwise")


def goals_of(cover, look, last, source, call, target):
    """The goals that a step meets, and what the next step needs to know of it."""
    transition = (look(source), call, look(target))
    goals = {"states": {look(target)}, "transitions": {transition}, "actions": {call[0]},
             "pairs": {(last, transition)} if last else set(),
             "pairwise": {(call[0], pair) for pair in itertools.combinations(enumerate(call[1:]), 2)}}[cover]
    return goals, transition if cover == "pairs" else None


class Table:
    """A random machine, with dead ends, self-loops, one-way regions and several initial states."""

    def __init__(self, dice, states):
        self.states = states
        self.initial = dice.sample(range(states), min(states, dice.choice([1, 1, 2, 3])))
        self.calls = [("a",), ("b",), *(("c", *bits) for bits in itertools.product(range(2), repeat=3))]
        density = dice.choice([0.4, 0.7, 0.9])
        self.next = {(state, call): dice.randrange(states) for state in range(states) for call in self.calls
                     if dice.random() < (density if len(call) == 1 else density / 12)}

    def text(self):
        def table(calls):
            return str([self.next.get((state, call), -1) for call in calls for state in range(self.states)])

        def action(heading, name, calls, index):
            return (f"const {name}: array[{len(calls) * self.states}] of -1..{self.states} = {table(calls)}\n"
                    f"action {heading} when {name}[{index}] >= 0 {{ s = {name}[{index}] }}\n")

        starts = " or ".join(f"first == {state}" for state in self.initial)
        return (f"var s: 0..{self.states}\ninit(first: 0..{self.states}) when {starts} {{ s = first }}\n"
                + action("a", "A", self.calls[:1], "s") + action("b", "B", self.calls[1:2], "s")
                + action("c(x: 0..1, y: 0..1, z: 0..1)", "C", self.calls[2:], f"(4*x + 2*y + z) * {self.states} + s"))

    def search_space(self, cover, look, max_length):
        def moves(node):
            state, last, length = node
            for call in self.calls:
                if (state, call) in self.next and length != max_length:
                    goals, transition = goals_of(cover, look, last, state, call, self.next[state, call])
                    yield (self.next[state, call], transition, length + (max_length is not None)), goals

        return [((state, None, 0), {look(state)} if cover == "states" else set()) for state in self.initial], moves


def replay(report, cover, read, look, check_step):
    met = set()
    for walk in report["walks"]:
        state, last = read(walk["start"]["state"]), None
        check_step(None, None, state)
        met |= {look(state)} if cover == "states" else set()
        for step in walk["steps"]:
            call, target = (step["action"], *step["args"].values()), read(step["state"])
            check_step(state, call, target)
            goals, last = goals_of(cover, look, last, state, call, target)
            met |= goals
            state = target
    return met


class Covers(WalkCase):
    def try_table(self, seed, states):
        dice = random.Random(seed)
        table = Table(dice, states)
        path = self.write(table.text())

        def check_step(source, call, target):
            self.assertIn(target, table.initial if call is None else [table.next[source, call]])

        dead_actions = set("abc") - reachable_goals(*table.search_space("actions", int, None))
        for cover in COVERS:
            restart_cost = dice.choice([0, 1, 3, 10, 1000000])
            max_length = dice.choice([None, None, None, dice.randint(1, 6)])
            classes = None if cover in ("actions", "pairwise") else dice.choice([None, None, states // 2 + 1])
            options = ["--cover", cover, "--restart-cost", restart_cost]
            options += [word for name in sorted(dead_actions) for word in ("--excuse", name)]
            options += ["--max-length", max_length] if max_length else []
            options += ["--view", f"s % {classes}"] if classes else []

            def look(state):
                return state % (classes or states)

            with self.subTest(seed=seed, states=states, options=options):
                report = self.walk(path, *options)
                every_goal = reachable_goals(*table.search_space(cover, look, None))
                space = table.search_space(cover, look, max_length)
                goals = reachable_goals(*space)
                self.assertEqual(replay(report, cover, lambda state: state["s"], look, check_step), goals)
                self.assertEqual((report["goals"], report["covered"]), (len(every_goal), len(goals)))
                result = "incomplete" if goals != every_goal else "holds" if goals else "vacuous"
                self.assertEqual(report["result"], result)
                for walk in report["walks"]:
                    self.assertLessEqual(len(walk["steps"]), max_length or report["steps"])
                if cover == "transitions" and not max_length and not classes:
                    self.assertEqual(report["cost"], report["lower_bound"])
                if len(goals) <= 10:
                    best = cheapest_cover(*space, restart_cost)
                    self.assertEqual((report["cost"], report["lower_bound"]), (best, best))

    def test_small_random_models(self):
        for seed in range(10 if SANITIZED else 50):
            self.try_table(seed, 1 + seed % 7)

    def test_large_random_models(self):
        for seed in range(3 if SANITIZED else 12):
            self.try_table(seed, 30 * (1 + seed))

    def test_examples(self):
        """The counts are those of `vervet check`, and a step has the same outcome wherever it is taken."""
        for name, optimum in (("jugs", 192), ("lock", 70), ("commit", 5144), ("queue", 220)):
            counts = self.check(f"models/{name}.vet", "--symmetry", "off")
            outcomes = {}

            def check_step(source, call, target):
                self.assertEqual(outcomes.setdefault((source, call), target), target)

            for cover in COVERS:
                with self.subTest(model=name, cover=cover):
                    report = self.walk(f"models/{name}.vet", "--cover", cover, "--seed", 1)
                    self.assertEqual(len(replay(report, cover, str, str, check_step)), report["goals"])
                    self.assertEqual(report["goals"], counts.get(cover, report["covered"]))
                    if cover == "transitions":
                        self.assertEqual((report["cost"], report["lower_bound"]), (optimum, optimum))

    @large
    def test_the_order_of_actions_does_not_spoil_a_state_cover(self):
        heading, *actions = (ROOT / "models/microwave.vet").read_text().split("\naction ")
        self.write((ROOT / "models/display.vet").read_text(), "display.vet")
        report = self.walk(self.write("\naction ".join([heading, *reversed(actions)])))
        self.assertLessEqual(report["cost"], 61000)

    @large
    def test_microwave(self):
        report = self.walk("models/microwave.vet")
        self.assertEqual(len(replay(report, "states", str, str, lambda *step: None)), 49997)
        self.assertLessEqual(report["cost"], 63500)
        report = self.walk("models/microwave.vet", "--view", "mode, door_open", "--cover", "transitions")
        seen = replay(report, "transitions", dict, lambda state: (state["mode"], state["door_open"]),
                      lambda *step: None)
        self.assertEqual((len(seen), report["goals"]), (34, 34))
        self.assertLessEqual(report["cost"], 45)
