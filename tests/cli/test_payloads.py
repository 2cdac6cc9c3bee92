"""Enums with payloads: random models against twins that are flattened by hand, and the commands on one model."""
import json
import random
import sys

from support import Case, vervet

# Each type has the values that a step may give it, in terms of the step's parameters.
FIELDS = {
    "bool": ["false", "true"],
    "1..3": ["1", "3"],
    "P": ["p", "q"],
    "optional P": ["none", "p"],
    "set of P": ["{p}", "{p, q}"],
    "set[2] of P": ["{q}", "{p, q}"],
    "array[P] of bool": ["[r == p for r in P]"],
    "list[2] of P": ["[p]", "[q, p]"],
    "Inner": ["Here(q)", "Count(2)", "Away"],
    "array[40] of 0..3": ["[r % 4 for r in 0..39]"],
}
# Each holder has its declaration, how to store the value `@`, and the values that it holds.
HOLDERS = [
    ("optional E", "h = @", "[h]"),
    ("array[P] of optional E", "h[q] = @", "[h[q]]"),
    ("list[2] of E", "if len(h) == 2 { h.remove(0) } h.push(@)", "h"),
    ("set[2] of E", "if len(h) == 2 { h = {} } h |= {@}", "h"),
    ("array[P] of E", "h[p] = @", "[h[p]]"),
    ("set of E", "if len(h) == 2 { h = {} } h |= {@}", "h"),
]


def twins(seed):
    """A model with payloads, and one with a record that has a tag and a field of its own for each member's fields."""
    dice = random.Random(seed)
    holder, store, held = HOLDERS[seed % len(HOLDERS)]
    is_bitset = holder == "set of E"
    types = ["bool", "P", "set of P"] if is_bitset else list(FIELDS)
    members = [[dice.choice(types) for _ in range(dice.randint(1, 1 if is_bitset else 2))] for _ in range(3)]
    members[0] = [] if dice.random() < 0.5 else ["bool"]
    values = [[dice.choice(FIELDS[field]) for field in member] for member in members for _ in range(2)]
    common = "type P = symmetric(3)\nenum Inner { Here(p: P), Count(n: 0..2), Away }\n"
    state = f"var h: {holder}\nvar seen: optional P\n"
    flat = "record E { tag: 0..2, "
    flat += "".join(f"f{m}_{i}: optional {field}, " for m in (1, 2) for i, field in enumerate(members[m]))
    flat = common + flat + ("f0_0: bool }\n" if members[0] else "}\n") + state
    declared = [f"M{m}" + (f"({', '.join(f'f{i}: {field}' for i, field in enumerate(member))})" if member else "")
                for m, member in enumerate(members)]
    rich = common + f"enum E {{ {', '.join(declared)} }}\n" + state
    for number, given in enumerate(values):
        m = number // 2
        head = f"action put{number}(p: P, q: P)"
        built = f"M{m}({', '.join(given)})" if given else f"M{m}"
        rich += f"{head} {{ {store.replace('@', built)} }}\n"
        named = "".join(f", f{m}_{i}: {value}" for i, value in enumerate(given))
        flat += f"{head} {{ {store.replace('@', f'E(tag: {m}{named})')} }}\n"
        if given:
            head = f"action look{number}(p: P, q: P) when any("
            names = ", ".join(["_"] * (len(given) - 1) + ["x"])
            test = f"e is M{m}({names}) and x == {given[-1]}"
            if number % 2 == 0:
                test = f"e != none and match e {{ M{m}({names}) => x == {given[-1]}, else => false }}"
            rich += f"{head}{test} for e in {held}) {{ seen = p }}\n"
            flat += (f"{head}e != none and e.tag == {m} and e.f{m}_{len(given) - 1} == {given[-1]} for e in {held})"
                     " { seen = p }\n")
    return rich, flat


MODEL = """
type Name = symmetric(2) as text("a-z", 3..3)
enum Body { Hello(name: Name), Ack(index: 0..1, last: bool), Bye, Quiet }
var held: Body = Quiet
action put(body: Body) -> Body { let was = held; held = body; return was }
action bump when held is Ack(i, last) and i < 1 { held = Ack(i + 1, last) }
action leave { held = match held { Hello(_) => Bye, else => held } }
"""
ADAPTER = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    reply = {}
    if request["op"] == "reset":
        held = "Quiet"
    elif request["action"] == "put":
        reply["returns"], held = held, request["args"]["body"]
    elif request["action"] == "bump":
        held = {"Ack": {"last": held["Ack"]["last"], "index": int(sys.argv[1])}}
    elif "Hello" in held:
        held = "Bye"
    print(json.dumps({**reply, "state": {"held": held}}), flush=True)
"""


class Payloads(Case):
    def test_random_models_have_the_states_of_their_flat_twins(self):
        for seed in range(18):
            paths = [self.write(text, f"{name}.vet") for name, text in zip(("rich", "flat"), twins(seed))]
            with self.subTest(seed=seed):
                counts = {}
                for symmetry in ("auto", "off"):
                    rich, flat = (self.check(path, "--symmetry", symmetry, "--threads", 1) for path in paths)
                    counts[symmetry] = rich["states"]
                    for key in ("result", "states", "transitions"):
                        self.assertEqual(rich[key], flat[key], key)
                self.assertLess(counts["auto"], counts["off"])

    def test_a_program_is_tested_through_json_and_its_failure_is_replayed(self):
        model, adapter = self.write(MODEL), self.write(ADAPTER, "adapter.py")

        def run(index, *options):
            return vervet("test", model, *options, "--", sys.executable, adapter, index, cwd=self.folder)

        self.assertEqual(run(1).returncode, 0)
        failure = run(0)
        self.assertEqual(failure.returncode, 1)
        self.assertRegex(failure.stdout, r"Ack\(index: 1, last: \w+\)")
        self.assertRegex(failure.stdout, r"Ack\(last: \w+, index: 0\)")
        walks = vervet("walk", model, "--cover", "transitions", "--format", "json", "--seed", 5)
        suite = self.write(walks.stdout, "suite.json")
        sent = [step["args"].get("body") for walk in json.loads(suite.read_text())["walks"] for step in walk["steps"]]
        self.assertIn({"Ack": {"index": 1, "last": True}}, sent)
        self.assertIn("Bye", sent)
        self.assertEqual([run(index, "--replay", suite).returncode for index in (1, 0)], [0, 1])

    def test_a_wrong_member_is_shown_as_the_model_would_write_it(self):
        model = self.write("enum E { Idle, A(i: 0..1), B(j: 0..1) }\nvar e: list[3] of E = [Idle, A(0), A(1)]\n"
                           "action clear { e = [] }")
        reply = json.dumps({"state": {"e": [{"A": {"i": 0}}, "Idle", {"B": {"j": 1}}]}})
        adapter = self.write(f"import sys\nfor _ in sys.stdin: print({reply!r}, flush=True)", "adapter.py")
        run = vervet("test", model, "--", sys.executable, adapter, cwd=self.folder)
        self.assertIn("e is [A(i: 0), Idle, B(j: 1)] where", run.stdout)

    def test_diff_matches_members_and_fields_by_name(self):
        model = self.write(MODEL)
        reordered = MODEL.replace("Hello(name: Name), Ack(index: 0..1, last: bool), Bye",
                                  "Bye, Ack(last: bool, index: 0..1), Hello(name: Name)")
        reordered = reordered.replace("Ack(i, last)", "Ack(last, i)").replace("Ack(i + 1, last)", "Ack(last, i + 1)")
        self.assertEqual(vervet("diff", model, self.write(reordered, "same.vet")).returncode, 0)
        changed = vervet("diff", model, self.write(reordered.replace("i + 1", "i"), "other.vet"))
        self.assertEqual(changed.returncode, 1)
        self.assertIn("Ack(index: 1, last: false)", changed.stdout)

    def test_mutants_change_fields_and_members_and_keep_the_tests_that_bind(self):
        report = vervet("mutate", self.write(MODEL + "invariant typed: held != Bye or held is Bye\n")).stdout
        for mutant in ("`i < 1` becomes `i < 0`", "Ack(i + 0, last)", "Hello(_) => Quiet"):
            self.assertIn(mutant, report)
        self.assertNotIn("`held is Ack(i, last)` is dropped", report)
