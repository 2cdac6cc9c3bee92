"""Actions that are never enabled, and triggers against a slow, obvious search. tests/models/vacuity has the rest."""
import random

from support import Case, vervet

COUNTER = "const ON = true\nconst MAX = 3\nvar x: 0..MAX\naction up { x = (x + 1) % 3 }\n"


class NeverEnabled(Case):
    def test_each_action_without_an_excuse_is_listed(self):
        path = self.write(COUNTER + """action by_state when ON and x == 3 { }
            action by_type when x > MAX { }
            action by_argument(i: 0..3) when ON and i > 5 { }
            action partly_expected(i: 0..1) when x == 3 { }
            action switched_off when not ON { }
            expect disabled partly_expected(0)
            invariant small: x < 3""")
        report = self.check(path)
        listed = [entry for entry in report["properties"] if entry["result"] != "holds"]
        self.assertEqual([(entry["name"], entry["line"]) for entry in listed],
                         [("action by_state", 5), ("action by_type", 6), ("action by_argument", 7),
                          ("action partly_expected", 8)])
        self.assertEqual(report["result"], "vacuous")
        self.assertEqual(self.check(path, "--property", "small")["result"], "holds")
        self.assertNotIn("action", [entry["kind"] for entry in self.check(path, "--max-depth", 1)["properties"]])

    def test_every_report_says_so(self):
        path = self.write(COUNTER + "action boom when x == 3 { }\n")
        self.write(COUNTER, "other.vet")
        for target in (path, self.folder):
            for form in ("text", "json", "junit", "sarif", "markdown", "html"):
                with self.subTest(target=target.name, format=form):
                    run = vervet("check", target, "--format", form)
                    self.assertEqual(run.returncode, 4, run.stderr)
                    self.assertRegex(run.stdout, "action boom.*it is never enabled")


def random_condition(dice, depth):
    if depth == 0 or dice.random() < 0.15:
        return ("in", set(dice.sample(range(6), dice.choice((1, 2, 4, 5)))))
    sign = dice.choice(("not", "and", "or", "implies", "implies", "all"))
    return (sign, *(random_condition(dice, depth - 1) for _ in range(1 if sign == "not" else 2)))


def text_of(condition):
    sign, *parts = condition
    if sign == "in":
        return f"x in {parts[0]}"
    form = {"not": "(not {})", "all": "all({1} for _ in 0..0 if {0})"}.get(sign, f"({{}} {sign} {{}})")
    return form.format(*map(text_of, parts))


def evaluate(condition, x, fired, place=()):
    """Evaluates with short circuits, and adds to `fired` the place of each implication whose left side is true."""
    sign, *parts = condition
    if sign == "in":
        return x in parts[0]
    left = evaluate(parts[0], x, fired, (*place, 0))
    if sign == "not":
        return not left
    if left == (sign == "or"):
        return sign != "and"
    fired.add(place)
    return evaluate(parts[1], x, fired, (*place, 1))


def triggers_of(condition, positive=True, place=()):
    sign, *parts = condition
    if sign == "in":
        return set()
    found = {place} if positive and sign in ("implies", "all") else set()
    if sign != "all":
        found |= triggers_of(parts[0], positive == (sign in ("and", "or")), (*place, 0))
    return found | (triggers_of(parts[1], positive, (*place, 1)) if sign != "not" else set())


class RandomTriggers(Case):
    def test_a_condition_is_vacuous_when_a_trigger_is_never_true_where_it_is_evaluated(self):
        dice = random.Random(1)
        model = "var x: 0..5\naction up { x = (x + 1) % 4 }\n"
        expected = {"deadlock": "holds", "errors": "holds"}
        while len(expected) < 60:
            condition, fired = random_condition(dice, 3), set()
            if not all([evaluate(condition, x, fired) for x in range(4)]):
                continue
            name = f"p{len(expected)}"
            model += dice.choice(("invariant {}: {}\n", "ltl {}: always({})\n", "ctl {}: AG({})\n",
                                  "def {0}_is() = {1}\nstep {0} on up: {0}_is()\n")).format(name, text_of(condition))
            expected[name] = "holds" if triggers_of(condition) <= fired else "vacuous"
        report = self.check(self.write(model))
        self.assertEqual({entry["name"]: entry["result"] for entry in report["properties"]}, expected, model)
        self.assertGreater(min(list(expected.values()).count(result) for result in ("holds", "vacuous")), 10)
