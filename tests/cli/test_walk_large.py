"""Covers that never list a whole model: the guided search, covering arrays, branches, requirements and a budget."""
import itertools
import json
import random

from drawings import model
from support import large
from walking import WalkCase, cheapest_cover


def steps_of(report):
    return [step for walk in report["walks"] for step in walk["steps"]]


class GuidedSearch(WalkCase):
    FLAGS = 40

    def random_rules(self, rng):
        """Each rule needs some earlier flags, sets its own and may clear one. Free switches make the states many."""
        rules = {}
        for flag in range(self.FLAGS):
            needs = set(rng.sample(range(flag), min(flag, rng.randint(0, 3)))) if flag > 24 else set()
            rules[f"set{flag}"] = (needs, {flag}, {rng.randrange(flag)} if needs else set())
        rules["finish"] = (set(range(self.FLAGS)), set(), set())
        return rules

    def source(self, rules):
        lines = [f"var f{flag}: bool" for flag in range(self.FLAGS)]
        for name, (needs, sets, clears) in rules.items():
            guard = " and ".join(f"f{flag}" for flag in sorted(needs)) or "true"
            body = [f"f{flag} = true" for flag in sets] + [f"f{flag} = false" for flag in clears]
            lines.append("\n".join([f"action {name} when {guard} {{", *body, "}"]))
        return "\n".join(lines) + "\n"

    @large
    def test_every_action_of_a_random_model_is_taken_by_a_real_run(self):
        rules = self.random_rules(random.Random(1))
        report = self.walk(self.write(self.source(rules)), "--cover", "actions", "--timeout", "50")
        self.assertEqual((report["result"], report["covered"]), ("holds", len(rules)))
        self.assertEqual({step["action"] for step in steps_of(report)}, set(rules))
        self.assertLess(report["steps"], 3 * len(rules))
        for walk in report["walks"]:
            flags = set()
            for step in walk["steps"]:
                needs, sets, clears = rules[step["action"]]
                self.assertLessEqual(needs, flags)
                flags = (flags | sets) - clears

    @large
    def test_a_guard_on_every_flag_is_met_in_each_cover(self):
        for guard, cover in (("all(f[i] for i in 0..39)", "branches"), ("all(f[i] for i in 0..39)", "refusals"),
                             ("count(f[i] for i in 0..39) == 40", "actions")):
            source = f"""
                var f: array[40] of bool
                var done: bool
                action flip(i: 0..39) {{ f[i] = not f[i] }}
                action finish when {guard} and not done {{ done = true }}"""
            self.assertEqual(self.walk(self.write(source), "--cover", cover)["result"], "holds", cover)

    @large
    def test_a_drawing_whose_last_edge_needs_every_flag(self):
        flags = [f"f{flag}" for flag in range(self.FLAGS)]
        edges = [("a", "a", " && ".join(flags))]
        for flag in flags:
            edges += [("a", flag), (flag, "a", "", f"{flag} = true"), (flag, "a", "", f"{flag} = false"),
                      (flag, flag, flag)]
        drawing = {"models": [model(edges, actions=[f"{flag} = false" for flag in flags])]}
        report = self.walk(self.write(json.dumps(drawing), "drawing.json"), "--timeout", "50")
        self.assertEqual((report["result"], len({step["action"] for step in steps_of(report)})), ("holds", len(edges)))
        self.assertLess(report["cost"], 2 * len(edges))

    @large
    def test_a_web_application_with_260_edges_and_46_guards_gets_a_suite_and_a_list_of_the_rest(self):
        rng, pages = random.Random(3), [f"p{page}" for page in range(70)]
        links = [(rng.choice(pages[:index + 1]), page) for index, page in enumerate(pages[1:])]
        links += [(page, "p0") for page in pages[1:]]
        setters = [(*rng.sample(pages, 2), "", f"f{flag % 38} = {str(flag < 38).lower()}") for flag in range(74)]
        guarded = [(*rng.sample(pages, 2), " && ".join(rng.choice(["", "", "!"]) + f"f{flag}"
                                                       for flag in rng.sample(range(38), rng.randint(1, 6))))
                   for _ in range(44)]
        # The flags a and b are always equal, and nothing sets c.
        dead = [("p1", "p2", "a && !b"), ("p2", "p1", "c && f0")]
        edges = links + setters + [("p3", "p3", "", "a = true", "b = true"), ("p4", "p4", "", "a = false", "b = false")]
        edges += guarded + dead
        self.assertEqual((len(edges), sum(any(edge[2:3]) for edge in edges)), (260, 46))
        first = [f"{flag} = false" for flag in ("a", "b", "c", *(f"f{flag}" for flag in range(38)))]
        drawing = {"models": [model(edges, start="p0", actions=first)]}
        report = self.walk(self.write(json.dumps(drawing), "drawing.json"), "--timeout", "50")
        self.assertEqual((report["covered"], len({step["action"] for step in steps_of(report)})), (258, 258))
        for kind in ("uncovered", "impossible"):
            self.assertEqual([goal["goal"].split(".")[-1] for goal in report[kind]], ["e_258", "e_259"])

    @large
    def test_arrays_quantifiers_and_counters_guide_it_and_what_it_misses_is_not_called_impossible(self):
        report = self.walk(self.write("""var seen: array[30] of bool
var count: 0..60
action visit(page: 0..29) { seen[page] = true }
action add when count < 60 and all(seen[page] for page in 0..29) { count += 1 }
action pay when count == 50 { count = 0 }
action never when count == 60 and not seen[0] {}
"""), "--cover", "actions", "--timeout", "50")
        self.assertEqual((report["result"], report["covered"], report["impossible"]), ("incomplete", 3, []))
        self.assertEqual((report["steps"], [goal["goal"] for goal in report["uncovered"]]), (81, ["never"]))


class CoveringArrays(WalkCase):
    def model(self, sizes, guard="true"):
        parameters = ", ".join(f"p{i}: 0..{size - 1}" for i, size in enumerate(sizes))
        return self.write(f"var on: bool\naction power {{ on = true }}\naction go({parameters}) when {guard} {{}}\n")

    def assert_covers(self, report, lists, strength):
        def combinations(rows):
            return {chosen for row in rows for chosen in itertools.combinations(enumerate(row), strength)}
        rows = [tuple(step["args"].values()) for step in steps_of(report) if step["action"] == "go"]
        self.assertEqual(combinations(rows), combinations(lists))
        self.assertEqual((report["result"], report["goals"]), ("holds", len(combinations(lists))))

    @large
    def test_the_rows_have_every_combination_that_a_random_guard_allows(self):
        rng = random.Random(2)
        for strength in (2, 3):
            sizes = [rng.randint(2, 3) for _ in range(6)]
            bans = [(*rng.sample(range(6), 2), rng.randrange(2)) for _ in range(3)]
            guard = " and ".join([f"(p{i} != {v} or p{j} != 0)" for i, j, v in bans] + ["(on or p0 == 0)"])
            lists = [row for row in itertools.product(*map(range, sizes))
                     if all(row[i] != v or row[j] != 0 for i, j, v in bans)]
            report = self.walk(self.model(sizes, guard), "--cover", "pairwise", "--strength", str(strength))
            self.assert_covers(report, lists, strength)

    @large
    def test_the_least_known_sizes_are_reached(self):
        for width, rows in ((4, 9), (13, 15)):
            report = self.walk(self.model([3] * width), "--cover", "pairwise")
            self.assertEqual((report["steps"], report["covered"]), (rows, 9 * width * (width - 1) // 2))

    def test_strength_is_only_for_pairwise(self):
        self.assert_refused([self.model([2] * 3), "--strength", "3"], "--strength needs --cover pairwise")


class BranchesAndBudget(WalkCase):
    MODEL = """var x: 0..4
@requirement("R-1")
action up when x < 4 { x += 1 }
action look {
  if x == 3 {
    @requirement("R-2")
    x = 0
  } else if x * x == 5 {
    x = 1
  }
}
"""

    def test_a_cover_of_branches_is_the_cheapest_and_lists_an_infeasible_branch(self):
        def moves(x):
            look = (0, {"look", "three"}) if x == 3 else (x, {"look", "other", "no root"})
            return [look, (x + 1, {"up"}) if x < 4 else (x, {"refused"})]
        report = self.walk(self.write(self.MODEL), "--cover", "branches")
        self.assertEqual((report["result"], report["goals"], report["cost"]),
                         ("holds", 6, cheapest_cover([(0, set())], moves, 10)))
        self.assertEqual([goal["goal"] for goal in report["impossible"]], ["'x * x == 5' is true at model.vet:8:13"])

    def test_a_requirement_is_met_by_running_its_statement(self):
        report = self.walk(self.write(self.MODEL), "--cover", "requirements")
        self.assertEqual((report["covered"], [step["action"] for step in steps_of(report)]), (2, ["up"] * 3 + ["look"]))

    def test_a_budget_takes_every_action_first_and_names_what_it_leaves_out(self):
        path = self.write(self.MODEL)
        for budget, states in ((2, 2), (3, 3), (4, 5)):
            report = self.walk(path, "--budget", str(budget))
            self.assertEqual((report["steps"], report["covered"]), (budget, states))
            if states < 5:
                self.assertEqual({step["action"] for step in steps_of(report)}, {"up", "look"})
                self.assertEqual({goal["reason"] for goal in report["uncovered"]}, {"--budget leaves it out"})
