"""Seeded random Murphi models, in the part of the language on which vervet and Rumur agree.

Most stores are wrapped into range, so that most models have no error. A risky model leaves some bare.
"""
import random

COLOURS = ["Red", "Green", "Blue"]
DECLARATIONS = """
const N: {size};
type Small: {low}..{high}; Index: 0..N-1; Colour: enum {{Red, Green, Blue}}; Node: scalarset(2);
     Cell: record n: Small; on: boolean; end;
var x, y: Small; flag: boolean; colour: Colour; cells: array [Index] of Cell; marks: array [Node] of boolean;
    owner: Node; spare: Small;
function wrap(v: -100000..100000): Small; begin return ((v % {span}) + {span}) % {span} + {low}; end;
function depth(k: 0..9): 0..9; begin if k = 0 then return 0; end; return depth(k - 1) + 1; end;
"""
START = """
ruleset first: Node do startstate begin
  clear x; y := {high}; flag := false; clear colour; clear cells; owner := first;
  for m: Node do marks[m] := false; end;
end; end;
rule begin x := wrap(x + 1); end;
rule begin flag := !flag; y := wrap(y + x); end;
rule begin cells[0].n := x; cells[1].on := flag; end;
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.risky = seed % 3 == 2
        self.size = self.random.randint(2, 3)
        self.low = self.random.randint(-2, 1)
        self.high = self.low + self.random.randint(1, 5 - self.size)
        self.numbers, self.places, self.nodes, self.functions, self.procedures = [], [], ["owner"], [], []
        self.names = 0

    def pick(self, *makers):
        maker = self.random.choice(makers)
        return maker() if callable(maker) else maker

    def within(self, scope, make):
        """What `make(name)` gives, with a new name in `scope` meanwhile."""
        self.names += 1
        scope.append(f"v{self.names}")
        text = make(scope[-1])
        scope.pop()
        return text

    def cell(self, depth):
        if depth <= 0:
            return f"cells[{self.random.randrange(self.size)}]"
        return f"cells[({self.number(depth - 1)} % N + N) % N]"

    def place(self, depth):
        return self.pick("x", "y", lambda: self.cell(depth) + ".n", *self.places)

    def number(self, depth):
        if depth <= 0:
            return self.pick(lambda: f"({self.random.randint(-3, 4)})", lambda: self.place(0), *self.numbers)

        def inner():
            return self.number(depth - 1)
        return self.pick(
            lambda: f"({inner()} {self.pick('+', '-', '*')} {inner()} {self.pick('+', '-')} {inner()})",
            lambda: f"({inner()} {self.pick('/', '%')} {self.pick('2', '3', '(-2)')})",
            # Rumur takes `&` on a named range for logic.
            lambda: f"(({inner()} + 0) {self.pick('&', '|', '^')} ({inner()} + 0))",
            lambda: f"({inner()} {self.pick('<<', '>>')} {self.random.randint(0, 2)})",
            lambda: f"({self.pick('-', '~')}{inner()})",
            lambda: f"({self.truth(depth - 1)} ? {inner()} : {inner()})",
            lambda: f"{self.pick('wrap', *self.functions)}(wrap({inner()}))",
            lambda: f"depth(({inner()} % 4 + 4) % 4)",
            lambda: self.place(depth))

    def truth(self, depth):
        if depth <= 0:
            return self.pick("flag", "isundefined(spare)", f"(colour = {self.pick(*COLOURS)})", self.cell(0) + ".on",
                             f"marks[{self.pick(*self.nodes)}]", f"(owner != {self.pick(*self.nodes)})")

        def inner(_=None):
            return self.truth(depth - 1)

        def comparison():
            return f"({self.number(depth - 1)} {self.pick('=', '!=', '<', '<=', '>', '>=')} {self.number(depth - 1)})"
        quantifier = self.pick("forall", "exists")
        return self.pick(
            comparison, comparison, inner,
            lambda: f"({inner()} {self.pick('&', '|', '->', '=')} {inner()})",
            lambda: f"({inner()} | !{inner()} & {inner()})",
            lambda: f"({self.cell(depth - 1)} = {self.cell(0)})",
            lambda: f"(!isundefined(spare) & spare < {self.number(0)})",
            lambda: self.within(self.numbers, lambda v: f"{quantifier} {v}: Index do {inner()} end"),
            lambda: self.within(self.nodes, lambda v: f"{quantifier} {v}: Node do {inner()} end"))

    def assignment(self):
        if self.risky and self.random.random() < 0.1:
            return f"{self.place(1)} := {self.pick('spare + 0', self.place(0) + ' + 1')}"
        return self.pick(
            lambda: f"{self.place(1)} := wrap({self.number(2)})", lambda: f"{self.place(0)} := wrap({self.number(1)})",
            lambda: f"{self.pick('flag', self.cell(1) + '.on', f'marks[{self.pick(*self.nodes)}]')} := {self.truth(2)}",
            lambda: f"colour := {self.truth(1)} ? {self.pick(*COLOURS)} : {self.pick(*COLOURS)}",
            lambda: self.pick(f"owner := {self.pick(*self.nodes)}", "undefine spare", f"spare := {self.place(0)}"),
            lambda: self.pick(f"clear {self.cell(1)}", f"{self.cell(0)} := {self.cell(1)}"),
            *[lambda name=name: f"{name}({self.place(1)}, {self.cell(0)})" for name in self.procedures])

    def block(self, depth):
        return "".join(self.statement(depth) + ";\n" for _ in range(self.random.randint(1, 2)))

    def statement(self, depth):
        if depth <= 0:
            return self.assignment()

        def inner():
            return self.block(depth - 1)
        target = self.place(1)
        steps = self.pick(": Index", ":= 0 to 3 by 2", ":= 2 to 0 by -1", f":= {self.low} to {self.place(0)} by 1")
        return self.pick(
            self.assignment,
            lambda: f"if {self.truth(2)} then {inner()} elsif {self.truth(1)} then {inner()} else {inner()} end",
            lambda: f"switch {self.place(0)} case {self.low}, y: {inner()} case {self.high}: else {inner()} end",
            lambda: self.within(self.numbers, lambda v: f"for {v} {steps} do {inner()} end"),
            lambda: self.within(self.places, lambda v: f"alias {v}: {target} do {inner()} end"),
            lambda: f"while {target} > {self.low} & flag do flag := false; {self.place(0)} := {self.low}; end",
            lambda: f"if {self.truth(1)} then return; end; {self.assignment()}")

    def routines(self):
        text = ""
        for name in ("f", "g"):
            text += self.within(self.numbers, lambda v: f"function {name}({v}: Small): Small; begin if {self.truth(1)} "
                                                        f"then return {v}; end; return wrap({self.number(2)}); end;\n")
            self.functions.append(name)
        for name in ("p", "q"):
            text += self.within(self.places, lambda v: f"procedure {name}(var {v}: Small; given: Cell); "
                                                       f"var copy: Cell; begin copy := given; {self.block(1)}"
                                                       f"if copy.on then {v} := copy.n; end; end;\n")
            self.procedures.append(name)
        return text

    def rule(self):
        def simple():
            return f"rule {self.truth(self.random.randint(0, 2))} ==> begin\n{self.block(2)}end;\n"
        target = self.place(1)
        return self.pick(simple,
                         lambda: self.within(self.numbers, lambda v: f"ruleset {v}: Index do {simple()} end;\n"),
                         lambda: self.within(self.nodes, lambda v: f"ruleset {v}: Node do {simple()} end;\n"),
                         lambda: self.within(self.places, lambda v: f"alias {v}: {target} do {simple()} end;\n"))

    def model(self):
        sizes = {"size": self.size, "low": self.low, "high": self.high, "span": self.high - self.low + 1}
        text = DECLARATIONS.format(**sizes) + self.routines() + START.format(**sizes)
        text += "".join(self.rule() for _ in range(10))
        if self.random.random() < 0.3:
            text += f"assume x != {self.high} | {self.truth(1)};\n"
        if self.risky:
            text += f"invariant x != {self.high} | y != {self.low} | {self.truth(2)};\n"
        return text
