"""Actions with too many argument lists to number: covering arrays under a solved guard, monkeys, replay, shrinking."""
import itertools
import json
import random

from driving import MONKEYS, DrivingCase
from support import large, vervet
from walking import WalkCase


def flags(count):
    return ", ".join(f"f{i}: bool" for i in range(count))


def rows_of(report, action):
    return [tuple(step["args"].values()) for walk in report["walks"] for step in walk["steps"]
            if step["action"] == action]


def combinations(rows, strength=2):
    return {chosen for row in rows for chosen in itertools.combinations(enumerate(row), strength)}


def random_guard(dice, names, depth):
    """The text means the same in Python and in a model. `odd` is a function that the solver cannot see into."""
    def number():
        a, b = dice.choice(names), dice.choice([*names, "level", "1", "2"])
        return dice.choice([a, a, b, f"{a} + {b}", f"{a} - {b}", f"{a} * {b}", f"max({a}, {b})", f"({a} + {b}) % 2"])
    if depth == 0:
        comparison = f"{dice.choice(names)} {dice.choice(['==', '!=', '<', '<=', '>', '>='])} {number()}"
        return dice.choice([comparison, comparison, f"odd({number()})", f"small({number()})"])
    left, right = random_guard(dice, names, depth - 1), random_guard(dice, names, depth - 1)
    return dice.choice([f"({left} or {right})", f"({left} and {right})", f"(not ({left}) or {right})"])


class Arrays(WalkCase):
    # The rows of this action are as few as they can be from the start, so it takes no time.
    WIDE = f"action wide({flags(25)}) when {' and '.join(f'f0 == f{i}' for i in range(1, 25))} {{}}\n"

    def pairwise(self, text, *options):
        return self.walk(self.write(text), "--cover", "pairwise", *options)

    @large
    def test_the_rows_have_exactly_the_combinations_that_random_guards_allow(self):
        functions = {"odd": lambda n: n % 2 == 1, "small": lambda n: n < 2}
        for strength in (2, 3):
            dice = random.Random(strength)
            lines, allowed = [], {}
            while len(allowed) < 15:
                names, sizes = [f"p{i}" for i in range(5)], [dice.randint(2, 4) for _ in range(5)]
                guard = " and ".join(random_guard(dice, names, dice.randint(0, 2)) for _ in range(3))
                code = compile(guard, "guard", "eval")
                rows = [row for row in itertools.product(*map(range, sizes))
                        if any(eval(code, {**functions, "level": level, **dict(zip(names, row))})
                               for level in range(3))]
                if rows:
                    parameters = ", ".join(f"{name}: 0..{size - 1}" for name, size in zip(names, sizes))
                    lines.append(f"action go{len(allowed)}({parameters}) when {guard} {{}}")
                    allowed[f"go{len(allowed)}"] = rows
            report = self.pairwise("var level: 0..5\naction up when level < 2 { level += 1 }\n"
                                   "def small(n: -20..20) -> bool = n < 2\n"
                                   "def odd(n: -20..20) -> bool = any(n == 2 * k + 1 for k in -10..10)\n"
                                   + self.WIDE + "\n".join(lines), "--strength", strength)
            allowed["wide"] = [(False,) * 25, (True,) * 25]
            for action, rows in allowed.items():
                self.assertLessEqual(set(rows_of(report, action)), set(rows))
                self.assertEqual(combinations(rows_of(report, action), strength), combinations(rows, strength), action)
            goals = sum(len(combinations(rows, strength)) for rows in allowed.values())
            self.assertEqual((report["result"], report["goals"]), ("holds", goals))

    @large
    def test_a_hundred_flags_need_few_rows_and_always_the_same(self):
        text = f"var n: bool\naction go({flags(100)}) {{}}"
        rows = rows_of(self.pairwise(text), "go")
        self.assertEqual((len(combinations(rows)), rows), (4 * 4950, rows_of(self.pairwise(text), "go")))
        self.assertLessEqual(len(rows), 11)

    @large
    def test_what_only_a_chain_of_constraints_rules_out_is_no_goal(self):
        guard = " and ".join(f"(f{i + 1} implies f{i})" for i in range(39))
        report = self.pairwise(f"var n: bool\naction go({flags(40)}) when {guard} {{}}")
        allowed = [tuple(i < count for i in range(40)) for count in range(41)]
        self.assertEqual((report["result"], combinations(rows_of(report, "go"))), ("holds", combinations(allowed)))

    def test_rows_lead_to_the_states_that_allow_other_rows(self):
        text = self.WIDE.replace("wide(", "wide(a: 0..3, ").replace("when", "when a <= level + 1 and")
        report = self.pairwise("var level: 0..3\n" + text.replace("{}", "{ level = a }"))
        self.assertEqual((report["result"], len(set(rows_of(report, "wide")))), ("holds", 8))

    def test_a_combination_that_only_an_untried_list_might_allow_is_not_called_covered(self):
        parity = " + ".join(f"(if f{i} then 1 else 0)" for i in range(25))
        report = self.pairwise("var open: bool\naction go(a: bool, b: bool) when open or not a {}\n"
                               + self.WIDE.replace("{}", f"{{ open = {parity} == 7 }}"))
        self.assertEqual(report["result"], "incomplete")
        self.assertIn("2 combinations of go, such as a = true, b = false, could be neither", report["not_finished"])

    def test_an_action_that_only_an_untried_list_might_enable_is_not_called_impossible(self):
        path = self.write("var open: bool\naction leave when open {}\n"
                          + self.WIDE.replace("{}", "{ open = f0 != f1 }"))
        for cover in ("pairwise", "actions"):
            report = self.walk(path, "--cover", cover)
            self.assertEqual((report["result"], report["impossible"]), ("incomplete", []))

    def test_an_error_in_a_row_is_a_violation(self):
        report = self.pairwise("var n: 0..1\n" + self.WIDE.replace("{}", "{ if f3 { n = n + 2 } }"))
        self.assertEqual(report["result"], "violated")

    def test_what_would_have_to_try_every_list_is_refused(self):
        path = self.write("var n: bool\n" + self.WIDE)
        self.assert_refused([path], "with 'wide' there are more argument lists", "--cover pairwise")
        for command in ("check", "graph", "mutate", "simulate"):
            run = vervet(command, path)
            self.assertEqual(run.returncode, 2)
            self.assertIn("more argument lists than the limit", run.stderr)
        self.assert_refused([self.write(f"var n: bool\naction go({flags(300)}) {{}}"), "--cover", "pairwise",
                             "--strength", 6], "more combinations of 6 arguments", "lower --strength")
        self.assert_refused([self.write(f"var n: bool\naction go({flags(30)}, observed o: bool) {{}}"), "--cover",
                             "pairwise"], "has the observed parameter 'o'")


class Programs(DrivingCase):
    # Hardly one list in 10,000 passes the guard.
    MODEL = ("var open: bool\nvar last: bool\naction unlock when not open { open = true }\n"
             f"action submit({flags(60)}) when open and "
             + " and ".join(f"not (f{i} and f{i + 1})" for i in range(59)) + " { last = f7 }\n")
    FORM = """
    if op == "reset": is_open = last = False
    if action == "unlock": is_open = True
    if action == "submit" and is_open and not any(args[f"f{i}"] and args[f"f{i + 1}"] for i in range(59)):
        last = args["f7"] != (FAULTY and args["f20"] and args["f41"])
    reply["state"] = {"open": is_open, "last": last}
    """

    def form(self, faulty):
        return self.program(self.FORM, before=f"FAULTY = {faulty}")

    def assert_shrunk(self, report):
        unlock, submit = report["failure"]["trace"]["steps"]
        self.assertEqual((unlock["action"], [name for name, is_on in submit["args"].items() if is_on]),
                         ("unlock", ["f20", "f41"]))

    def test_monkeys_draw_lists_that_the_guard_allows(self):
        for monkey in MONKEYS:
            self.drive(self.MODEL, self.form(False), "--monkey", monkey, "--steps", 300, result="holds")
        report = self.drive(self.MODEL, self.form(True), "--monkey", "smart", result="violated")
        self.assert_shrunk(report)
        saved = self.write(json.dumps(report), "failure.json")
        self.assert_shrunk(self.drive(self.MODEL, self.form(True), "--replay", saved, result="violated"))
        self.drive(self.MODEL, self.form(False), "--replay", saved, result="holds")

    @large
    def test_a_cover_and_its_saved_walks_find_a_fault_of_two_arguments(self):
        self.assert_shrunk(self.drive(self.MODEL, self.form(True), "--cover", "pairwise", result="violated"))
        suite = self.vervet("walk", self.model(self.MODEL), "--cover", "pairwise", "--format", "json").stdout
        saved = self.write(suite, "suite.json")
        self.drive(self.MODEL, self.form(False), "--replay", saved, result="holds")
        self.assert_shrunk(self.drive(self.MODEL, self.form(True), "--replay", saved, result="violated"))
