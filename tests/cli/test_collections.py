"""`set[N]`, `bag[N]` and `channel[N]` against Python's own collections, on seeded random member types."""
import itertools
import math
import random
from collections import Counter

from driving import DrivingCase
from support import Case, affordable

POINTS = 3
# A value is a number or a tuple, made so that Python's order is the language's value order.


class Numbers:
    def __init__(self, low, high):
        self.name, self.low, self.count = f"{low}..{high}", low, high - low + 1

    def draw(self, dice):
        return self.low + dice.choice([0, 1 % self.count, self.count // 2, self.count - 1])

    def values(self):
        return range(self.low, self.low + self.count)

    def text(self, value):
        return str(value)

    def json(self, value):
        return value

    def permute(self, value, _):
        return value


class Points(Numbers):
    def __init__(self):
        super().__init__(0, POINTS - 1)
        self.name = "Point"

    def permute(self, value, permutation):
        return permutation[value]


class Record:
    def __init__(self, declarations, fields):
        self.name, self.fields = f"R{len(declarations)}", fields
        self.count = math.prod(field.count for field in fields)
        self.heading = ", ".join(f"f{i}: {field.name}" for i, field in enumerate(fields))
        declarations.append(f"record {self.name} {{ {self.heading} }}")

    def draw(self, dice):
        return tuple(field.draw(dice) for field in self.fields)

    def values(self):
        return itertools.product(*(field.values() for field in self.fields))

    def text(self, value):
        return f"{self.name}({', '.join(f'f{i}: {self.fields[i].text(part)}' for i, part in enumerate(value))})"

    def json(self, value):
        return {f"f{i}": self.fields[i].json(part) for i, part in enumerate(value)}

    def permute(self, value, permutation):
        return tuple(field.permute(part, permutation) for field, part in zip(self.fields, value))


class Payloads:
    """An enum whose members have the names and the fields of these records."""

    def __init__(self, declarations, members):
        self.name, self.members = f"E{len(declarations)}", members
        self.count = sum(member.count for member in members)
        declarations.append(f"enum {self.name} {{ {', '.join(f'Is{one.name}({one.heading})' for one in members)} }}")

    def draw(self, dice):
        tag = dice.randrange(len(self.members))
        return tag, self.members[tag].draw(dice)

    def values(self):
        return [(tag, value) for tag, member in enumerate(self.members) for value in member.values()]

    def text(self, value):
        return "Is" + self.members[value[0]].text(value[1])

    def json(self, value):
        return {"Is" + self.members[value[0]].name: self.members[value[0]].json(value[1])}

    def permute(self, value, permutation):
        return value[0], self.members[value[0]].permute(value[1], permutation)


class Collection:
    """A value is its length, and then its elements. An optional is like a list of up to one."""

    def __init__(self, kind, size, element):
        self.kind, self.size, self.element = kind, size, element
        self.name = f"optional {element.name}" if kind == "optional" else f"{kind}[{size}] of {element.name}"
        ways = {"set": math.comb, "bag": lambda n, k: math.comb(n + k - 1, k)}.get(kind, pow)
        self.count = sum(ways(element.count, length) for length in range(size + 1))

    def of(self, elements):
        elements = list(set(elements) if self.kind == "set" else elements)
        return len(elements), *(sorted(elements) if self.kind in ("set", "bag") else elements)

    def draw(self, dice):
        return self.of(self.element.draw(dice) for _ in range(dice.randint(0, self.size)))

    def values(self):
        members = list(self.element.values())
        return sorted({self.of(one) for n in range(self.size + 1) for one in itertools.product(members, repeat=n)})

    def text(self, value):
        parts = [self.element.text(element) for element in value[1:]]
        if self.kind == "optional":
            return parts[0] if parts else "none"
        return "{" + ", ".join(reversed(parts)) + "}" if self.kind in ("set", "bag") else f"[{', '.join(parts)}]"

    def json(self, value):
        parts = [self.element.json(element) for element in value[1:]]
        return (parts or [None])[0] if self.kind == "optional" else parts

    def permute(self, value, permutation):
        return self.of(self.element.permute(element, permutation) for element in value[1:])


def random_type(dice, declarations, scalars, depth):
    def inner():
        return random_type(dice, declarations, scalars, dice.randrange(depth))

    def record():
        return Record(declarations, [inner() for _ in range(dice.randint(1, 3))])

    kind = dice.choice(["record", "record", "enum", "optional", "list", "channel", "set", "bag"]) if depth else None
    if kind is None:
        return dice.choice(scalars)
    if kind == "enum":
        return Payloads(declarations, [record(), record()])
    if kind == "optional":
        return Collection(kind, 1, record())
    return record() if kind == "record" else Collection(kind, dice.randint(1, 3), inner())


def small_type(dice, declarations, scalars, most_values):
    while True:
        declarations.clear()
        found = random_type(dice, declarations, scalars, 2)
        if 2 < found.count <= most_values:
            return found


class RandomProgram:
    """Statements on two collections of different capacities, each with the state that it must lead to."""

    def __init__(self, dice, kind, member):
        self.dice, self.member = dice, member
        self.types = {"a": Collection(kind, dice.choice([3, 6, 9]), member), "b": Collection(kind, 5, member)}
        self.pool = [member.draw(dice) for _ in range(7)]
        self.held = {"a": Counter(), "b": Counter()}
        self.statements, self.states = [], []
        while len(self.statements) < 24:
            self.try_a_statement()

    def operand(self, other):
        members = Counter(self.dice.choices(self.pool, k=self.dice.choice([0, 1, 1, 2, 5])))
        text = ", ".join(self.member.text(one) for one in members.elements())
        return self.dice.choice([(f"{{{text}}}", members)] * 2 + [(other, self.held[other]),
                                                                  (f"{{x for x in {other}}}", self.held[other])])

    def try_a_statement(self):
        target, other = self.dice.sample("ab", 2)
        kind, left = self.types[target], self.held[target]
        text, right = self.operand(other)
        if kind.kind == "set":
            right = Counter(set(right))
        one = self.dice.choice(self.pool)
        choices = [(f"{target} |= {text}", left + right), (f"{target} = {text} | {target}", left + right),
                   (f"{target} -= {text}", left - right), (f"{target} = {other} - {text}", self.held[other] - right),
                   (f"{target} &= {text}", left & right), (f"{target} = {text}", right)]
        if kind.kind == "bag":
            choices += [(f"{target}.add({self.member.text(one)})", left + Counter([one]))]
            choices += [(f"{target}.remove({self.member.text(one)})", left - Counter([one]))] * (one in left)
        statement, result = self.dice.choice(choices)
        value = kind.of(result.elements())
        if value[0] > kind.size:
            return
        self.held[target] = Counter(value[1:])
        within, around = not left - right, not right - left
        facts = {f"{target} <= {text}": within, f"{target} > {text}": around and not within,
                 f"{text} == {target}": within and around, f"{self.member.text(one)} in {target}": one in left}
        claim, truth = self.dice.choice(list(facts.items()))
        test = f"assert ({claim}) == {str(truth).lower()}"
        self.statements.append(f"{test}; {statement}; visited = [x for x in {target}]")
        state = {name: self.types[name].json(self.types[name].of(self.held[name].elements())) for name in "ab"}
        self.states.append({**state, "visited": state[target], "done": len(self.statements)})

    def text(self):
        lines = [f"var {name}: {kind.name}" for name, kind in self.types.items()]
        lines += [f"var visited: list[9] of {self.member.name}", "var done: 0..99"]
        lines += [f"action s{i} when done == {i} {{ {one}; done += 1 }}" for i, one in enumerate(self.statements)]
        return lines + [f"{word} {word}_end: done == {len(self.statements)}" for word in ("reachable", "final")]


class RandomCollections(Case):
    def test_operators_and_value_order(self):
        scalars = [Numbers(0, 0), Numbers(0, 1), Numbers(-3, 3), Numbers(5, 1000), Numbers(-2**40, 2**61)]
        for seed in affordable(range(32)):
            dice, declarations = random.Random(seed), []
            program = RandomProgram(dice, ("set", "bag")[seed % 2], random_type(dice, declarations, scalars, seed % 4))
            text = "\n".join(declarations + program.text())
            with self.subTest(seed=seed):
                report = self.check(self.write(text))
                self.assert_report(report, ["errors=holds", "reachable_end=holds"])
                trace = next(one["trace"] for one in report["properties"] if one["name"] == "reachable_end")
                self.assertEqual([step["state"] for step in trace["steps"]], program.states, text)

    def test_a_loop_over_the_type_visits_each_value_in_order(self):
        for seed in affordable(range(12)):
            dice, declarations = random.Random(seed), []
            member = small_type(dice, declarations, [Numbers(0, 1), Numbers(2, 4)], 6)
            whole = Collection(("set", "bag")[seed % 2], dice.randint(1, 3), member)
            text = "\n".join([*declarations, f"type Whole = {whole.name}", "var all: set of Whole",
                              f"var listed: list[{whole.count}] of Whole",
                              "action fill { listed = [w for w in Whole]; all = {w for w in listed} }",
                              "reachable filled: len(all) > 0"])
            with self.subTest(seed=seed):
                state = self.check(self.write(text))["properties"][-1]["trace"]["steps"][0]["state"]
                values = [whole.json(value) for value in whole.values()]
                self.assertEqual(state, {"all": values, "listed": values}, text)

    def test_symmetry_stores_one_state_for_each_orbit(self):
        permutations = list(itertools.permutations(range(POINTS)))
        reduced = 0
        for seed in affordable(range(32)):
            dice, declarations = random.Random(seed), []
            member = small_type(dice, declarations, [Points(), Points(), Numbers(0, 1)], 40)
            whole = Collection(("set", "bag")[seed % 2], 3 if member.count < 16 else 2, member)
            text = "\n".join([f"type Point = symmetric({POINTS})", *declarations, f"var net: {whole.name}",
                              f"action put(m: {member.name}) when len(net) < {whole.size} {{ net |= {{m}} }}",
                              f"action take(m: {member.name}) when m in net {{ net -= {{m}} }}",
                              "final anywhere: true"])
            orbits = {min(whole.permute(value, one) for one in permutations) for value in whole.values()}
            reduced += len(orbits) < whole.count
            with self.subTest(seed=seed, model=text):
                path = self.write(text)
                self.assert_report(self.check(path, "--reduction", "off"), [f"states={len(orbits)}"])
                self.assert_report(self.check(path, "--reduction", "off", "--symmetry", "off"),
                                   [f"states={whole.count}"])
        self.assertGreater(reduced, len(affordable(range(32))) // 2)


POST = """
enum Colour { Red, Blue }
record Parcel { colour: Colour, weight: 0..1 }
var sorted: set[2] of Parcel
var spare: bag[2] of Colour
var belt: channel[2] of Parcel
action post(p: Parcel) { belt.send(p) }
action sort -> Parcel when len(sorted) < 2 { let p = belt.receive(); sorted |= {p}; return p }
action ship(p: Parcel) when p in sorted and len(spare) < 2 { sorted -= {p}; spare.add(p.colour) }
action reuse(wanted: bag[2] of Colour) when wanted != {} and wanted <= spare { spare -= wanted }
"""
POST_OFFICE = """
if op == "reset": parcels, spare, belt = [], [], []
if action == "post": belt.append(args["p"])
if action == "sort":
    reply["returns"] = parcel = belt.pop(0)
    if parcel not in parcels: parcels.insert(0, parcel)
if action == "ship":
    parcels.remove(args["p"])
    spare.insert(0, args["p"]["colour"])
if action == "reuse":
    for colour in args["wanted"]: spare.remove(colour)
reply["state"] = {"sorted": parcels, "spare": spare, "belt": belt}
"""


class OtherCommands(DrivingCase):
    def test_a_program_may_report_sets_and_bags_in_any_order(self):
        self.drive(POST, self.program(POST_OFFICE), result="holds")

    def test_the_order_of_a_channel_and_the_copies_in_a_bag_are_compared(self):
        for wrong in ('reply["state"]["belt"] = belt[::-1]', 'reply["state"]["spare"] = list(set(spare))'):
            with self.subTest(wrong):
                self.drive(POST, self.program(POST_OFFICE, wrong), result="violated")

    def test_diff_compares_contents_whatever_their_order_and_capacity(self):
        reordered = POST.replace("Red, Blue", "Blue, Red").replace("set[2]", "set[5]")
        others = {reordered: 0, POST.replace("set[2]", "set"): 0, POST.replace("set[2]", "bag[2]"): 1,
                  reordered.replace("spare.add(p.colour)", "spare.add(Red)"): 1}
        for text, code in others.items():
            with self.subTest(text):
                run = self.vervet("diff", self.write(POST, "old.vet"), self.write(text, "new.vet"))
                self.assertEqual(run.returncode, code, run.stdout + run.stderr)
