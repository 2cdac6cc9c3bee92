"""`vervet diff`, by example and against a search in Python on random pairs of machines."""
import json
import random

from support import EXIT_CODES, Case, affordable, vervet

COUNTER = "var n: 0..5\naction up when n < 5 { n += 1 }\naction reset { n = 0 }\n"


class Table:
    """A random machine: `next` maps a state and an argument to a state, and `shown` a state to what is compared."""

    def __init__(self, dice):
        self.size = dice.randint(2, 9)
        self.shown = [dice.randrange(3) for _ in range(self.size)]
        self.next = {(state, key): dice.randrange(self.size)
                     for state in range(self.size) for key in "ABC" if dice.random() < 0.7}

    def altered(self, dice):
        other = Table(dice)
        other.size, other.shown, other.next = self.size, list(self.shown), dict(self.next)
        for _ in range(dice.randrange(3)):
            place = dice.randrange(self.size), dice.choice("ABC")
            other.next[place] = dice.randrange(self.size)
            if dice.random() < 0.2:
                del other.next[place]
        return other

    def text(self, hidden, dice):
        """Each text packs the same machine in its own way."""
        rows = [", ".join(str(self.next.get((state, key), -1)) for state in range(self.size)) for key in "ABC"]
        order = dice.sample(range(3), 3)
        lamp, update = dice.choice([("var lamp: Lamp = SHOWN[0]", f"lamp = SHOWN[{hidden}]"),
                                    (f"def lamp() = SHOWN[{hidden}]", "")])
        return f"""enum Key {{ {", ".join("ABC"[i] for i in order)} }}
            enum Lamp {{ {", ".join(f"L{i}" for i in dice.sample(range(3), 3))} }}
            const NEXT: array[Key] of array[{self.size}] of -1..9 = [{", ".join(f"[{rows[i]}]" for i in order)}]
            const SHOWN: array[{self.size}] of Lamp = [{", ".join(f"L{shown}" for shown in self.shown)}]
            var padding_{hidden}: array[{dice.choice([1, 61, 130])}] of bool
            var {hidden}: 0..9
            {lamp}
            action press(k: Key) when NEXT[k][{hidden}] >= 0 {{
              {hidden} = NEXT[k][{hidden}]
              {update}
            }}"""


def differ(old, new, pair, key):
    a, b = old.next.get((pair[0], key)), new.next.get((pair[1], key))
    return (a is None) != (b is None) or (a is not None and old.shown[a] != new.shown[b])


def shortest_difference(old, new):
    seen, level, length = {(0, 0)}, {(0, 0)}, 1
    while level:
        if any(differ(old, new, pair, key) for pair in level for key in "ABC"):
            return length, None
        level = {(old.next[a, key], new.next[b, key]) for a, b in level for key in "ABC" if (a, key) in old.next} - seen
        seen |= level
        length += 1
    return None, len(seen)


class Diff(Case):
    def diff(self, old, new, *options):
        run = vervet("diff", self.write(old, "old.vet"), self.write(new, "new.vet"), "--format=json", *options)
        self.assertTrue(run.stdout, run.stderr)
        report = json.loads(run.stdout)
        self.assertEqual(run.returncode, EXIT_CODES[report["result"]])
        return report

    def assert_differ(self, old, new, kind, actions):
        for pair in (old, new), (new, old):
            report = self.diff(*pair)
            self.assertEqual((report["result"], report["difference"]), ("violated", kind), report)
            self.assertEqual([step["action"] for step in report["trace"]["steps"]], actions)

    def test_random_pairs(self):
        results = set()
        for seed in affordable(range(80)):
            dice = random.Random(seed)
            old = Table(dice)
            new = old.altered(dice)
            report = self.diff(old.text("p", dice), new.text("q", dice))
            steps = report.get("trace", {}).get("steps", [])
            found = (len(steps), None) if steps else (None, report["states"])
            self.assertEqual(found, shortest_difference(old, new), seed)
            pair = 0, 0
            for key in (step["args"]["k"] for step in steps[:-1]):
                pair = old.next[pair[0], key], new.next[pair[1], key]
            self.assertTrue(not steps or differ(old, new, pair, steps[-1]["args"]["k"]), seed)
            results.add(report.get("difference"))
        self.assertEqual(results, {None, "enabled", "state"})

    def test_each_kind_of_difference(self):
        self.assert_differ(COUNTER, COUNTER.replace("n < 5", "n < 2"), "enabled", ["up"] * 3)
        self.assert_differ(COUNTER, COUNTER + "action peek when n == 1 {}", "enabled", ["up", "peek"])
        self.assert_differ(COUNTER, COUNTER.replace("n = 0", "n = n / 2"), "state", ["up", "up", "reset"])
        self.assert_differ(COUNTER, COUNTER.replace("0..5", "0..5 = 1"), "state", [])
        self.assert_differ(COUNTER, COUNTER.replace("0..5", "0..1"), "error", ["up", "up"])
        self.assert_differ(COUNTER + "action get -> 0..9 { return n }",
                           COUNTER + "action get -> -1..9 { return min(n, 1) }", "result", ["up", "up", "get"])
        self.assert_differ(COUNTER + "action get -> bool { return true }", COUNTER + "action get {}", "result", ["get"])
        self.assert_differ("action a(x: 0..2, y: bool) {}", "action a(x: 0..3, y: bool) {}", "enabled", ["a"])
        self.assert_differ("var n: 0..3\ninit(k: 0..3) { n = k }", "var n: 0..3\ninit(k: 0..3) when k != 2 { n = k }",
                           "enabled", [])

    def test_values_are_compared_by_what_they_mean(self):
        body = """var s: set of E
            var a: array[E] of R
            var o: optional R
            action put(e: E, x: 0..1) when len(q) < 2 { s |= {e}; a[e].x = x; o = R(x: x, e: e); q.push(R(x: x, e: e)) }
            action take(r: R) -> list[2] of R when o == r { o = none; return q }"""
        old = "enum E { A, B }\nrecord R { x: 0..1, e: E }\nvar q: list[2] of R\n" + body
        new = "enum E { B, A }\nrecord R { e: E, x: 0..7 }\nvar q: list[40] of R\n" + body
        start = "\ninit { for e in E { a[e].e = A } }"
        self.assertEqual(self.diff(old + start, new + start)["result"], "holds")
        self.assert_differ(old, new, "state", [])
        for change in ("s |= {e}", "s = {e}"), ("q.push(R(x: x,", "q.push(R(x: x * (1 - len(q)),"):
            self.assert_differ(old + start, new.replace(*change) + start, "state", ["put", "put"])

    def test_parameters_in_another_order_are_matched_by_name(self):
        def model(parameters, body):
            return f"var n: 0..99\naction put({parameters}) {{ n = {body} }}"
        old = model("p: 0..1, q: 0..2, r: 0..3", "p + 2 * q + 6 * r")
        self.assertEqual(self.diff(old, model("q: 0..2, r: 0..3, p: 0..1", "p + 2 * q + 6 * r"))["result"], "holds")
        self.assertEqual(self.diff(old, model("a: 0..1, b: 0..2, r: 0..3", "a + 2 * b + 6 * r"))["result"], "holds")
        self.assert_differ(old, model("q: 0..2, r: 0..4, p: 0..1", "p + 2 * q + 6 * r"), "enabled", ["put"])
        self.assert_differ(model("p: 0..1, q: 0..1", "p"), model("q: 0..1, p: 0..1", "q"), "state", ["put"])

    def test_properties_and_unshared_variables_play_no_part(self):
        report = self.diff(COUNTER + "invariant never: false", "var extra: bool\n" + COUNTER)
        self.assertEqual((report["result"], report["uncompared"]), ("holds", ["extra"]))

    def test_parameterless_defs_are_compared(self):
        full = COUNTER + "def full() = n == 2\n"
        self.assert_differ(full, full.replace("n == 2", "n == 3"), "state", ["up", "up"])
        self.assert_differ(full, full.replace("n == 2", "n == 0"), "state", [])
        self.assertEqual(self.diff(full, "var extra: bool\n" + full.replace("n == 2", "2 == n"))["result"], "holds")
        self.assertEqual(self.diff(full, full.replace("n == 2", "n == 3"), "--max-depth=2")["result"], "violated")
        self.assertEqual(self.diff(full, COUNTER)["uncompared"], ["full"])
        helper = COUNTER + "def over(k: int) = n > k\ndef high() = over(3)\n"
        self.assert_differ(helper, helper.replace("n > k", "n >= k"), "state", ["up"] * 3)
        unused = COUNTER + "def over(k: int) = n > k\n"
        self.assertEqual(self.diff(unused, unused.replace("n > k", "n >= k"))["result"], "holds")

    def test_a_def_that_is_an_error_in_one_model_differs(self):
        ratio = COUNTER + "def ratio() = 6 / (2 - n)\n"
        self.assertEqual(self.diff(ratio, ratio)["result"], "holds")
        safe = COUNTER + "def ratio() = if n == 2 then 0 else 6 / (2 - n)\n"
        self.assertEqual(self.diff(ratio, safe)["message"], "ratio is an error in the old model, and 0 in the new")

    def test_a_variable_is_compared_with_the_def_that_replaces_it(self):
        old = "var left: 0..3 = 3\naction take { left = max(0, left - 1) }\n"
        new = "var used: 0..3\naction take { used = min(3, used + 1) }\ndef left() = 3 - used\n"
        self.assertEqual(self.diff(old, new)["result"], "holds")
        self.assert_differ(old, new.replace("3 - used", "max(1, 3 - used)"), "state", ["take"] * 3)
        constant = "def version() = 1\n"
        self.assertEqual(self.diff(old + constant, new.replace("left", "other") + constant)["result"], "vacuous")

    def test_who_chooses_an_argument_is_compared(self):
        chosen = "var n: 0..2\naction roll(k: 0..2) { n = k }\n"
        self.assert_differ(chosen, chosen.replace("(k", "(observed k"), "observed", ["roll"])

    def test_what_was_not_compared_is_no_pass(self):
        self.assertEqual(self.diff(COUNTER, COUNTER, "--max-states=3")["result"], "incomplete")
        self.assertEqual(self.diff(COUNTER, COUNTER, "--max-depth=2")["result"], "incomplete")
        self.assertEqual(self.diff(*[COUNTER.replace("0..5", "0..2")] * 2)["result"], "incomplete")
        self.assertEqual(self.diff(*["init when false {}"] * 2)["result"], "vacuous")

    def test_models_that_share_nothing_to_compare_are_vacuous(self):
        old = "var a: 0..2\naction turn { a = (a + 1) % 3 }\n"
        new = "var b: 0..2\naction turn { b = 2 }\n"
        self.assertIn("share no variable", self.diff(old, new)["reason"])
        fixed = "var mode: bool\n"
        self.assertEqual(self.diff(old + fixed, new + fixed)["result"], "vacuous")
        self.assertEqual(self.diff(fixed, fixed)["result"], "holds")
        getter = "action used -> bool { return true }"
        self.assertEqual(self.diff(old + getter, new + getter)["result"], "holds")

    def test_guards_are_enough_to_compare_a_renamed_variable(self):
        model = "var a: 0..2\naction up when a < 2 { a += 1 }\n"
        self.assertEqual(self.diff(model, "var b: 1..3\naction up when b < 3 { b += 1 }\n")["result"], "holds")

    def test_the_bound_on_a_counter_is_no_difference(self):
        paths = []
        for guard in "n > 2", "n >= 3":
            edges = [{"id": "add", "actions": ["n++;"]}, {"id": "pay", "guard": guard}]
            paths.append(self.write(json.dumps({"models": [{
                "name": "shop", "startElementId": "v", "actions": ["n = 0;"], "vertices": [{"id": "v", "name": "v"}],
                "edges": [{"name": edge["id"], "sourceVertexId": "v", "targetVertexId": "v", **edge} for edge in edges]
            }]}), f"{len(paths)}.json"))
        for pair in paths, paths[::-1]:
            self.assertRegex(vervet("diff", *pair).stdout, "incomplete: .* a counter reached its bound")

    def test_the_trace_is_the_same_on_any_number_of_threads(self):
        model = "models/microwave.vet"
        traces = [json.loads(vervet("diff", model, model, "--new-define=BORROW_BUG=true", "--format=json",
                                    f"--threads={threads}").stdout)["trace"] for threads in (1, 4)]
        self.assertEqual(traces[0], traces[1])
        self.assertEqual([step["action"] for step in traces[0]["steps"]], ["press"] * 4 + ["start", "tick"])

    def test_defines_and_bad_usage(self):
        sized = "const TOP = 2\n" + COUNTER.replace("5", "TOP")
        self.assertEqual(self.diff(COUNTER, sized, "-DTOP=5")["result"], "holds")
        old, new = self.folder / "old.vet", self.folder / "new.vet"
        for arguments in [old], [old, new, "-DTIP=1"], [old, new, "--old-define=TOP=1"], [old, new, "-o", new]:
            self.assertEqual(vervet("diff", *arguments).returncode, 2, arguments)
