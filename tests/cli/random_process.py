"""Writes a random process twice: as a model, and as a flat list of instructions that a plain search runs.

Each statement is generated together with its instructions, which jump. Liveness is the textbook fixed point over them.
"""
from dataclasses import dataclass, field
from typing import Callable

COPIES = 2
COLOURS = ["Red", "Green", "Blue"]
HEADER = f"""type Thread = symmetric({COPIES})
enum Colour {{ {", ".join(COLOURS)} }}
const RANK: array[Colour] of 0..2 = [0, 1, 2]
const COLOUR: array[3] of Colour = [{", ".join(COLOURS)}]
var g: 0..2
var h: 0..2
"""


@dataclass
class Instruction:
    """`run` gives the ways to go on: which of `targets` is next, and the value to assign."""
    run: Callable = lambda values: [(0, None)]
    reads: frozenset = frozenset()
    assigns: str = None
    label: str = None
    targets: list = field(default_factory=list)


@dataclass
class Expression:
    text: str
    value: Callable
    reads: frozenset


class RandomProcess:
    def __init__(self, random):
        self.random = random
        self.code = []
        self.names = 0
        self.loop_exits = []
        self.readable = ["g", "h", "v"]
        self.writable = ["g", "h", "v"]
        body = self.loop(2, "loop") if random.random() < 0.5 else f"{self.label()} {self.block(2, 2)}"
        self.text = f"{HEADER}process p(t: Thread) {{\nvar v: 0..2 = 1\n{body}\n}}\n"

    def emit(self, *arguments, **options):
        instruction = Instruction(*arguments, targets=[len(self.code) + 1], **options)
        self.code.append(instruction)
        return instruction

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def label(self):
        return self.emit(label=self.fresh("step")).label + ":"

    def number(self):
        a, b = self.random.choice(self.readable), self.random.choice(self.readable[-2:])
        c = self.random.randrange(3)
        return Expression(f"({a} + {b} + {c}) % 3", lambda values: (values[a] + values[b] + c) % 3, frozenset({a, b}))

    def condition(self):
        number = self.number()
        return Expression(f"{number.text} != 0", lambda values: number.value(values) != 0, number.reads)

    def assign(self, name, value, reads=()):
        self.emit(lambda values: [(0, value(values))], frozenset(reads), name)

    def branch(self, value, reads):
        """Goes on if the value is true. The caller appends the other target."""
        return self.emit(lambda values: [(0 if value(values) else 1, None)], frozenset(reads))

    def block(self, depth, least=1, names=()):
        outer = self.readable, self.writable
        self.readable, self.writable = [*self.readable, *names], [*self.writable]
        lines = [self.statement(depth) for _ in range(self.random.randint(least, least + 2))]
        self.readable, self.writable = outer
        return "\n".join(lines)

    def statement(self, depth):
        kinds = ["assign"] * 3 + ["let", "let", "var", "await", "choose", "leave"]
        kind = self.random.choice(kinds + (["if", "match", "either", "while", "loop", "for", "for"] if depth else []))
        if kind in ("while", "loop"):
            # A label that came just before would be the loop's own.
            return "assert g < 3\n" + self.loop(depth - 1, kind)
        label = self.label() + " " if self.random.random() < 0.35 else ""
        if kind in ("if", "match", "either"):
            return label + self.alternatives(depth - 1, kind)
        return label + (self.for_loop(depth - 1) if kind == "for" else self.simple(kind))

    def simple(self, kind):
        number = self.number()
        if kind == "await":
            self.emit(lambda values: [(0, None)] if number.value(values) + values["g"] else [], number.reads)
            return f"await g + {number.text} != 0"
        if kind == "leave":
            test = self.branch(lambda values: number.value(values) == 0, number.reads)
            jump = self.emit()
            test.targets.append(len(self.code))
            if self.loop_exits:
                self.loop_exits[-1].append(jump)
            jump.targets = []
            return f"if {number.text} == 0 {{ {'break' if self.loop_exits else 'return'} }}"
        name = self.random.choice(self.writable) if kind == "assign" else self.fresh("x")
        if kind == "choose":
            self.emit(lambda values: [(0, value) for value in range(min(1, number.value(values)) + 1)],
                      number.reads, name)
        else:
            self.assign(name, number.value, number.reads)
        self.readable += [name] * (kind != "assign")
        self.writable += [name] * (kind == "var")
        return {"assign": f"{name} = {number.text}", "let": f"let {name} = {number.text}",
                "var": f"var {name}: 0..2 = {number.text}",
                "choose": f"choose {name} in 0..min(1, {number.text})"}[kind]

    def alternatives(self, depth, kind):
        number = self.number()
        if kind == "either":
            fork = self.emit(lambda values: [(0, None), (1, None)])
        else:
            fork = self.emit(lambda values: [(min(1, number.value(values)), None)], number.reads)
        first = self.block(depth)
        jump = self.emit()
        fork.targets.append(len(self.code))
        second = self.block(depth, 0)
        jump.targets = [len(self.code)]
        return {"if": f"if {number.text} == 0 {{\n{first}\n}} else {{\n{second}\n}}",
                "match": f"match COLOUR[{number.text}] {{\nRed => {{\n{first}\n}}\nelse => {{\n{second}\n}}\n}}",
                "either": f"either {{\n{first}\n}} or {{\n{second}\n}}"}[kind]

    def close_loop(self, head, tests):
        self.emit().targets = [head]
        for leaving in tests + self.loop_exits.pop():
            leaving.targets.append(len(self.code))

    def loop(self, depth, kind):
        head = len(self.code)
        outside = self.label() if self.random.random() < 0.5 else ""
        condition = self.condition()
        tests = [self.branch(condition.value, condition.reads)] if kind == "while" else []
        inside = "" if outside else self.label()
        self.loop_exits.append([])
        body = self.block(depth, 2)
        self.close_loop(head, tests)
        return f"{outside} {'loop' if kind == 'loop' else 'while ' + condition.text} {{\n{inside} {body}\n}}"

    def for_loop(self, depth):
        name, number = self.fresh("i"), self.number()
        form = self.random.choice(["range", "reversed", "type", "list", "set"])
        self.loop_exits.append([])
        if form in ("list", "set"):
            return self.for_each(depth, name, number, form)
        last, stride = f"{name}.last", -1 if form == "reversed" else 1
        self.assign(last, number.value if form == "range" else lambda _: 1 + stride,
                    number.reads if form == "range" else ())
        self.assign(name, number.value if form == "reversed" else lambda _: int(form == "range"),
                    number.reads if form == "reversed" else ())
        tests = []
        if form != "type":
            tests.append(self.branch(lambda values: (values[last] - values[name]) * stride >= 0, [name, last]))
        head = len(self.code)
        first = f"let {name} = RANK[c{name}]\n" if form == "type" else ""
        # Without a label, a loop over a type is not known to run at all, and a label here makes the two agree.
        label = self.label() if form == "type" or self.random.random() < 0.5 else ""
        body = self.block(depth, 1, [name])
        tests.append(self.branch(lambda values: values[name] != values[last], [name, last]))
        self.assign(name, lambda values: values[name] + stride, [name])
        self.close_loop(head, tests)
        domain = {"range": f"{name} in 1..{number.text}", "reversed": f"{name} in reversed(0..{number.text})",
                  "type": f"c{name} in Colour"}[form]
        return f"for {domain} {{\n{first}{label} {body}\n}}"

    def for_each(self, depth, name, number, form):
        rest = f"{name}.rest"
        arrange = tuple if form == "list" else lambda members: tuple(sorted(set(members)))
        self.assign(rest, lambda values: arrange([number.value(values), values["g"]]), number.reads)
        head = len(self.code)
        test = self.branch(lambda values: values[rest], [rest])
        self.assign(name, lambda values: values[rest][0], [rest])
        self.assign(rest, lambda values: values[rest][1:], [rest])
        body = self.block(depth, 1, [name])
        self.close_loop(head, [test])
        opening, closing = "[]" if form == "list" else "{}"
        return f"for {name} in ({opening}{number.text}, g{closing}) {{\n{body}\n}}"

    def live_locals(self):
        live = [set() for _ in range(len(self.code) + 1)]
        for _ in self.code:
            before = sum(map(len, live))
            for position, instruction in reversed(list(enumerate(self.code))):
                after = set().union(*(live[target] for target in instruction.targets))
                live[position] = (after - {instruction.assigns}) | instruction.reads
            if sum(map(len, live)) == before:
                break
        return [sorted((names | {"v"}) - {"g", "h"}) for names in live]

    def steps(self, position, values):
        """Where the code from the instruction at `position` stops next, and with which values, for each outcome."""
        instruction = self.code[position]
        for way, value in instruction.run(values):
            after = {**values, instruction.assigns: value}
            target = instruction.targets[way] if instruction.targets else len(self.code)
            if target == len(self.code) or self.code[target].label:
                yield target, after
            else:
                yield from self.steps(target, after)

    def search(self, most_states):
        """The counts of states, transitions and orbits, and whether there is a deadlock. None if there are too many."""
        live = self.live_locals()
        start = (0, 0, ((0, (("v", 1),)),) * COPIES)
        seen, pending, transitions, deadlock = {start}, [start], 0, False
        while pending:
            g, h, copies = state = pending.pop()
            successors = []
            for index, (position, kept) in enumerate(copies):
                for target, values in self.steps(position, dict(kept, g=g, h=h)) if position < len(self.code) else []:
                    copy = (target, tuple((name, values[name]) for name in live[target]))
                    successors.append((values["g"], values["h"], (*copies[:index], copy, *copies[index + 1:])))
            transitions += len(successors)
            deadlock |= set(successors) <= {state} and any(position < len(self.code) for position, _ in copies)
            pending += set(successors) - seen
            seen.update(successors)
            if len(seen) > most_states:
                return None
        return len(seen), transitions, len({(g, h, tuple(sorted(copies))) for g, h, copies in seen}), deadlock
