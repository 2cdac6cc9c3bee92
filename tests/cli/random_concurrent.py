"""Seeded random concurrent models that are built to trip a partial-order reduction.

A few processes take mostly local steps, so that there is much to reduce. Now and then a step touches something shared,
waits, fails or is cut, and the properties ask about states that only a few orders reach.
"""
import random

SHARED = """
record Pair { a: 0..2, b: bool }
var x: 0..2
var y: 0..2
var wide: 0..200 = 100
var flag: bool
var cells: array[3] of 0..2
var owner: optional 0..2
var pair: optional Pair
var members: set of 0..2
var q: list[2] of 0..2
var r: list[1] of 0..2
var c: channel[2] of 0..2
def at_most(a: 0..2, b: 0..2) = a <= b
"""
KINDS = ["x", "y", "wide", "flag", "cells", "owner", "pair", "members", "q", "r", "c"]


class VetGenerator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.processes = self.random.randint(2, 4)
        self.length = self.random.randint(2, 4)
        self.kinds = self.random.sample(KINDS, self.random.randint(1, 3))
        self.is_risky = self.chance(0.3)
        self.actions = []

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self, local):
        return self.pick(local, local, 0, 1, 2, f"({local} + 1) % 3")

    def test(self, local):
        """A condition on something shared. Only in a risky model may it be an error."""
        n, k, op = self.number(local), self.pick(0, 1, 2), self.pick("==", "!=", "<", ">=")
        kind = self.pick(*self.kinds)
        safe, risky = {
            "x": ([f"x {op} {n}", f"at_most(x, {n})", f"x + 1 {op} {k}", f"{k} {op} x"], [f"2 / x == {k}"]),
            "y": ([f"y {op} {n}", f"(y == {k} or {local} == 1)"], [f"cells[y + {k}] == 0"]),
            "wide": ([f"wide {op} {99 + k}", f"wide - 100 {op} {local}"], []),
            "flag": (["flag", "not flag", f"(flag implies {local} == {k})"], []),
            "cells": ([f"cells[{n}] {op} {k}", f"any(cells[i] == {n} for i in 0..2)", f"cells[cells[{k}]] {op} {n}",
                       f"sum(cells[i] for i in 0..2) {op} {k}"], []),
            "owner": (["owner == none", "owner != none", f"owner == {n}"], [f"owner + 0 == {k}"]),
            "pair": (["pair == none", f"(pair != none and pair.a {op} {n})"], ["pair.b"]),
            "members": ([f"{n} in members", f"not ({n} in members)", f"len(members) {op} {k}"], []),
        }.get(kind) or ([f"len({kind}) {op} {k}", f"len({kind}) {op} {local}", f"{kind} == []",
                         f"(len({kind}) > {k % 2} and {kind}[{k % 2}] {op} {n})", f"any(e == {n} for e in {kind})"],
                        [f"{kind}[0] == {k}"])
        return self.pick(*safe, *(risky if self.is_risky else []))

    def access(self, local):
        """A guard, which may be empty, and a statement that touches something shared."""
        n, k = self.number(local), self.pick(0, 1, 2)
        kind = self.pick(*self.kinds)
        room = 1 if kind == "r" else 2
        push, pop = f"{kind}.push({n})", f"{local} = {kind}[0]; {kind}.remove(0)"
        safe, risky = {
            "x": ([("", f"x = {n}"), ("", f"{local} = x"), ("x < 2", "x += 1"), ("", "x = (x + 1) % 3")], ["x -= 1"]),
            "y": ([("", f"y = {n}"), ("", f"{local} = y"), ("", f"y = max(y, {n})")], ["y += 1"]),
            "wide": ([("", f"wide = 99 + {n}"), ("", f"{local} = wide % 3")], []),
            "flag": ([("", "flag = true"), ("", "flag = false"), ("", "flag = not flag")], []),
            "cells": ([("", f"cells[{n}] = {self.number(local)}"), ("", f"{local} = cells[{n}]"),
                       ("", f"cells = [{k}, 0, 1]"), ("", f"for i in 0..{local} {{ cells[i] = {k} }}")],
                      [f"cells[{local} + 1] = 1"]),
            "owner": ([("owner == none", f"owner = {n}"), ("", "owner = none")], [f"{local} = owner"]),
            "pair": ([("", f"pair = Pair(a: {n}, b: true)"), ("", "pair = none"), ("pair != none", f"pair.a = {n}"),
                      ("pair != none", f"{local} = pair.a")], ["pair.b = false"]),
            "members": ([("", f"members = members | {{{n}}}"), ("", f"members = members - {{{n}}}"),
                         ("", "members = {}")], []),
            "c": ([("", f"c.send({n})"), ("", f"{local} = c.receive()"), ("", "c.receive()")], []),
        }.get(kind) or ([(f"len({kind}) < {room}", push), (f"len({kind}) > 0", pop)] * 3 + [
            ("", f"if len({kind}) < {room} {{ {push} }}"), ("", f"if len({kind}) > 0 {{ {pop} }}"),
            (f"len({kind}) > 0", f"{pop}; {push}"), (f"len({kind}) > 0", f"{kind}[0] = {n}"),
            (f"len({kind}) > 0", f"{kind}.remove(len({kind}) - 1)"), ("", f"{local} = len({kind})"),
            ("", f"{kind} = []")], [push, pop])
        return self.pick(*safe, *((("", statement) for statement in risky) if self.is_risky else []))

    def step(self, local):
        """The guards and the statements of one step."""
        private = self.pick(f"{local} = {self.number(local)}", "", "")
        if self.chance(0.3):
            return [], [private]
        guard, access = self.access(local)
        test = self.test(local)
        unguarded = f"await {guard}; {access}" if guard else access
        return self.pick(
            *[([guard], [access])] * 6, *[([test], [private])] * 2, ([test, guard], [access]),
            ([], [private, unguarded]),
            ([], [f"if {test} {{ {local} = 2 }}"]), ([], [f"either {{ {unguarded} }} or {{ {private} }}"]),
            ([guard], [access, f"await {test}"]), ([], [f"choose v in 0..2 if v != {local}", f"{local} = v"]),
            ([], [f"{'assert' if self.is_risky else 'assume' if self.chance(0.3) else 'await'} {test}"]))

    def process(self, p):
        lines = [f"var pc{p}: 0..{self.length}", f"var l{p}: 0..2"]
        loops = self.chance(0.4)
        for at in range(self.length):
            for branch in range(self.pick(1, 1, 1, 2)):
                guards, statements = self.step(f"l{p}")
                to = (at + 1) % self.length if loops else at + 1
                if branch > 0 and self.chance(0.4):
                    to = self.random.randrange(self.length)
                guards.insert(len(guards) if self.chance(0.2) else 0, f"pc{p} == {at}")
                self.actions.append(f"p{p}_{at}_{branch}")
                body = "; ".join(filter(None, [*statements, f"pc{p} = {to}"]))
                lines.append(f"action {self.actions[-1]} when {' and '.join(filter(None, guards))} {{ {body} }}")
        return lines

    def family(self):
        """Interchangeable processes, so that symmetry and the reduction work together."""
        guards, statements = self.step("own[t]")
        return ["type Twin = symmetric(2)", "var phase: array[Twin] of 0..2", "var own: array[Twin] of 0..2",
                "action warm(t: Twin) when phase[t] == 0 { phase[t] = 1 }",
                f"action work(t: Twin) when {' and '.join(filter(None, ['phase[t] == 1', *guards]))} "
                f"{{ {'; '.join(filter(None, [*statements, f'phase[t] = {self.pick(0, 2)}']))} }}",
                f"reachable twin(t: Twin): phase[t] == 0 and {self.test('own[t]')} and {self.fact()}"]

    def fact(self):
        p = self.random.randrange(self.processes)
        at = f"pc{p} == {self.random.randrange(self.length)}"
        return self.pick(at, at, f"l{p} == {self.pick(1, 2)}", self.test(f"l{p}"))

    def rare(self):
        return " and ".join(self.fact() for _ in range(self.pick(2, 2, 3)))

    def properties(self):
        lines = []
        for i in range(self.pick(0, 1, 1, 2, 3)):
            lines.append(self.pick(
                f"invariant i{i}: not ({self.rare()})", f"reachable r{i}: {self.rare()}",
                f"invariant t{i}: {self.rare()} implies (l0 <= 2 or {self.fact()})",
                f"step s{i} on {self.pick(*self.actions)}: not (old({self.fact()}) and {self.fact()})",
                f"action probe{i} when {self.rare()} {{ }}"))
        if self.chance(0.5):
            lines.append(f"final done: not ({self.rare()})")
        if self.chance(0.15):
            lines += ["var seen: bool", f"after {self.pick(*self.actions)} {{ seen = {self.fact()} }}",
                      f"reachable history: seen and {self.fact()}"]
        if self.chance(0.05):
            lines.append(f"assume bound: not ({self.rare()})")
        if self.chance(0.35):
            a, b = self.fact(), self.fact()
            lines.append(self.pick("", "fair _", "fair _", "fair _", f"fair {self.pick(*self.actions)}"))
            lines.append("ltl live: " + self.pick(
                f"leads_to({a}, {b})", f"eventually({a})", f"always(eventually({a}))", f"eventually(always(not ({a})))",
                f"always({a} implies always(not ({b})))", f"not always(eventually({a}) and eventually({b}))",
                f"until(not ({a}), {b})", f"always({a} implies next({b}))"))
        return lines

    def opening(self):
        return [SHARED]

    def extras(self):
        return []

    def model(self):
        lines = self.opening()
        for p in range(self.processes):
            lines += self.process(p)
        if self.processes < 4 and self.chance(0.2):
            lines += self.family()
        return "\n".join(lines + self.extras() + self.properties()) + "\n"


class ForgetfulGenerator(VetGenerator):
    """Adds variables that seldom matter. When they do, it is by way of another, an error, or a step's progress."""

    USES = ["note = tally", "if tally == {k} {{ note = {n} }}", "{local} = note", "jot({n})", "tally += 1",
            "for i in 0..2 {{ if i == note {{ tally = {k} }} }}", *["if note != 0 {{ {local} = {k} }}"] * 3]

    def __init__(self, seed):
        super().__init__(seed)
        self.processes = 2
        self.length = self.random.randint(3, 4)
        self.is_risky = False
        # With many uses in one model, one of them would keep each variable.
        self.uses = [self.pick(*self.USES)] * self.pick(0, 3, 3)

    def step(self, local):
        guards, statements = super().step(local) if self.chance(0.4) else ([], [])
        extra = self.pick("note = {n}", "note = 1", "tally = (tally + 1) % 3", *["{local} = {k}"] * 2, *self.uses)
        return guards, [*statements, extra.format(local=local, n=self.number(local), k=self.pick(0, 1, 2))]

    def opening(self):
        return [SHARED, "var note: 0..2", "var tally: 0..2", "def jot(v: 0..2) { let w = (v + tally) % 3; note = w }"]

    def extras(self):
        lines = []
        for p in range(self.processes):
            for k in self.random.sample(range(3), self.pick(0, 1, 2)):
                at = self.random.randint(2, self.length - 1)
                lines.append(f"action sees{p}_{k} when pc{p} == {at} and l{p} == {k} {{ }}")
        if self.chance(0.7):
            idle = self.pick("note = 1", "note = 2", "note = tally", "l0 = 1", "l0 = 2", "l0 = 1")
            lines.append(f"action idle when pc0 == {self.length} {{ {idle} }}")
        return lines

    def properties(self):
        return super().properties() if self.chance(0.4) else []


class BusyGenerator(VetGenerator):
    """Adds a process that may spin by itself for ever, so that a search without a cycle proviso ignores the others."""

    def __init__(self, seed):
        super().__init__(seed)
        self.is_risky = self.chance(0.6)

    def opening(self):
        self.actions.append("spin")
        guard = self.pick("true", "true", self.test("1"))
        return [SHARED, "var turn: 0..1", f"action spin when {guard} {{ turn = 1 - turn }}"]


class FairGenerator(BusyGenerator):
    """Has a formula, and fairness for some actions or for each."""

    def __init__(self, seed):
        super().__init__(seed)
        self.is_risky = False

    def opening(self):
        return super().opening() if self.chance(0.6) else [SHARED]

    def step(self, local):
        return super().step(local) if self.chance(0.5) else ([], [])

    def family(self):
        return []

    def properties(self):
        a, b = self.fact(), self.fact()
        fair = self.actions if self.chance(0.6) else self.random.sample(self.actions, len(self.actions) // 2)
        formula = self.pick(
            f"leads_to({a}, {b})", f"eventually({a})", *["eventually(pc0 > 0)", "eventually(pc1 > 0)"] * 3,
            f"always(eventually({a}))", f"eventually(always(not ({a})))", f"always(not ({self.rare()}))",
            f"always({a} implies always(not ({b})))", f"always(eventually({a})) implies always(eventually({b}))")
        return [*(f"{self.pick('', '', 'strong ')}fair {action}" for action in fair), f"ltl live: {formula}"]
