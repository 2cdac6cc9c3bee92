"""Compares `refines` with its definition, on seeded random pairs of models that are written as tables."""
import itertools
import random
from dataclasses import dataclass

from support import Case


@dataclass
class Machine:
    size: int
    starts: set
    steps: set  # of (state, action, argument, result, target)
    fair: list  # of (strong, action, argument or None, the states in which the line applies)

    def text(self, variable, low=0):
        """Its states are numbered from 0, and its types start at `low`, so that two machines are packed differently."""
        whole = f"{low}..{self.size - 1}"
        lines = [f"var {variable}: {whole}", f"init(s: {whole}) when s in {self.starts} {{ {variable} = s }}"]
        for action in sorted(self.actions()):
            branches = [
                f"{{ await {variable} == {state} and k == {argument}; {variable} = {target}; return {result} }}"
                for state, name, argument, result, target in sorted(self.steps)
                if name == action
            ]
            lines.append(f"action {action}(k: {low}..1) -> {low}..1 {{ either {' or '.join(branches * 2)} }}")
        for strong, action, argument, states in self.fair:
            condition = "" if len(states) == self.size else f" when {variable} in {states}"
            lines.append(f"{'strong ' * strong}fair {action}({'_' if argument is None else argument}){condition}")
        return "\n".join(lines) + "\n"

    def actions(self):
        return {step[1] for step in self.steps}

    def matching(self, line):
        _, action, argument, states = line
        return {step for step in self.steps if step[0] in states and step[1] == action and argument in (None, step[2])}


def reach(starts, steps):
    seen = set(starts)
    while more := {step[4] for step in steps if step[0] in seen} - seen:
        seen |= more
    return seen


def keeps(strong, enabled_in, states, is_taken):
    return is_taken or (not states & enabled_in if strong else bool(states - enabled_in))


def verdict(ours, theirs, image):
    hidden = {step for step in theirs.steps if step[1] not in ours.actions()}

    def counterparts(step):
        state, action, argument, result, target = step
        if action in theirs.actions():
            return theirs.steps & {(image[state], action, argument, result, image[target])}
        return {other for other in hidden if (other[0], other[4]) == (image[state], image[target])}

    reachable = reach(ours.starts, ours.steps)
    steps = [step for step in ours.steps if step[0] in reachable]
    if any(image[start] not in theirs.starts for start in ours.starts):
        return "unsafe"
    for step in steps:
        if not counterparts(step) and (step[1] in theirs.actions() or image[step[0]] != image[step[4]]):
            return "unsafe"
    # A run ends by stopping in one state, or by going round some strongly connected set of steps.
    endings = [({state}, set()) for state in reachable]
    for count in range(1, len(steps) + 1):
        for loop in itertools.combinations(steps, count):
            states = {step[0] for step in loop}
            if all(reach({state}, loop) == states for state in states):
                endings.append((states, set(loop)))
    for states, loop in endings:
        lines = [(line[0], ours.matching(line)) for line in ours.fair]
        if not all(keeps(strong, {step[0] for step in its}, states, its & loop) for strong, its in lines):
            continue
        images = {image[state] for state in states}
        taken = {step for step in hidden if step[0] == step[4] in images}.union(*map(counterparts, loop))
        lines = [(line[0], theirs.matching(line)) for line in theirs.fair]
        if not all(keeps(strong, {step[0] for step in its}, images, its & taken) for strong, its in lines):
            return "unfair"
    return "holds"


def random_pair(rng):
    """The second machine starts as the image of the first, so that most pairs are only just right or wrong."""

    def random_step(size, actions):
        return (rng.randrange(size), rng.choice(actions), rng.randrange(2), rng.randrange(2), rng.randrange(size))

    def add_fairness(machine, most):
        for _ in range(rng.randint(most // 2, most)):
            states = set(rng.sample(range(machine.size), rng.choice([machine.size] * 3 + [2])))
            action = rng.choice(sorted(machine.actions()))
            machine.fair.append((rng.random() < 0.4, action, rng.choice([None, None, 0, 1]), states))

    ours = Machine(4, set(rng.sample(range(4), rng.randint(1, 2))), {random_step(4, "abuv") for _ in range(8)}, [])
    image = [rng.randrange(3) for _ in range(ours.size)]
    theirs = Machine(3, {image[start] for start in ours.starts}, {random_step(3, "abgh") for _ in range(2)}, [])
    for state, action, argument, result, target in sorted(ours.steps):
        if action in "uv" and image[state] == image[target]:
            continue
        step = [image[state], action if action in "ab" else rng.choice("gh"), argument, result, image[target]]
        if rng.random() < 0.08:
            part = rng.randrange(5)
            step[part] = random_step(3, "abgh")[part]
        theirs.steps.add(tuple(step))
    if rng.random() < 0.08:
        theirs.starts = {rng.randrange(3)}
    add_fairness(ours, 4)
    add_fairness(theirs, 2)
    return ours, theirs, image


class Refinement(Case):
    def test_random_pairs_agree_with_the_definition(self):
        seen = set()
        for seed in range(60):
            ours, theirs, image = random_pair(random.Random(seed))
            expected = verdict(ours, theirs, image)
            seen.add(expected)
            self.write(theirs.text("y", low=-1), "other.vet")
            model = self.write(ours.text("x") + f'refines r: "other.vet" with y = {image}[x]\n')
            (found,) = self.check(model, "--property", "r", "--threads", 1)["properties"]
            kind = found["result"] if "trace" not in found else "unfair" if "loop" in found["trace"] else "unsafe"
            self.assertEqual(kind, expected, f"seed {seed}")
        self.assertEqual(seen, {"holds", "unsafe", "unfair"})

    def test_symmetry_changes_no_verdict(self):
        first = "def first() -> Id { for i in Id { return i } }\n"
        starts = ["", "init(i: Id) { owner = i }\n", "init { owner = first() }\n"]
        guards = ["true", "i != first()", "owner != i"]

        def machine(start, guard):
            take = f"action take(i: Id) when {guard} {{ owner = i }}\n"
            return f"type Id = symmetric(3)\nvar owner: optional Id\n{first}{start}{take}"

        seen = set()
        for our_start, their_start, guard in itertools.product(starts[:2], starts, guards):
            self.write(machine(their_start, guard), "other.vet")
            model = self.write(machine(our_start, "owner != i") + 'refines r: "other.vet"\n')
            reduced, full = (self.check(model, "--property", "r", "--symmetry", mode) for mode in ("auto", "off"))
            self.assertEqual(reduced["result"], full["result"], (our_start, their_start, guard))
            seen.add((reduced["result"], reduced["states"] < full["states"]))
        self.assertLessEqual({("holds", True), ("violated", True), ("violated", False)}, seen)
