"""Long chains of fairness constraints, against a slow, obvious search for fair cycles."""
import random

from support import Case


def reachable(edges, origin, states):
    seen, pending = set(), [origin]
    while pending:
        for _, target in edges[pending.pop()]:
            if target in states and target not in seen:
                seen.add(target)
                pending.append(target)
    return seen


def is_fair(edges, cycle, taken, weak):
    """Whether a run that goes through these states, and takes these constraints, again and again is fair."""
    enabled = [{constraint for constraint, _ in edges[state]} for state in cycle]
    return (set.union(*enabled) - weak) | set.intersection(*enabled) <= taken


def has_fair_cycle(edges, states, weak):
    """Emerson and Lei's algorithm, with a new search for components after each removal."""
    reach = {state: reachable(edges, state, states) for state in states}
    for component in {frozenset(other for other in reach[state] if state in reach[other]) for state in states}:
        taken = {constraint for state in component for constraint, target in edges[state] if target in component}
        rest = {state for state in component if {constraint for constraint, _ in edges[state]} - weak <= taken}
        if component and (is_fair(edges, component, taken, weak) if rest == component
                          else has_fair_cycle(edges, rest, weak)):
            return True
    return False


RUNGS = 50
# Each rung has a constraint of its own for going up. These are the others.
DOWN, IDLE, LEAVE = range(RUNGS, RUNGS + 3)


def random_ladder(dice):
    """Each state's edges, as (constraint, target). State RUNGS is the goal, and those after it lie between rungs."""
    edges = {state: [] for state in range(RUNGS + 1)}

    def by_way_of(target):
        if dice.random() < 0.6:
            return target
        between = len(edges)
        edges[between] = [(IDLE, between), (LEAVE if dice.random() < 0.99 else IDLE, target)]
        return between

    for state in range(RUNGS):
        edges[state] = [(state, by_way_of(state + 1)), (DOWN, by_way_of(max(0, state - dice.choice((1, 1, 2, 3)))))]
        if dice.random() < 0.02:
            edges[state].append((dice.choice((state, IDLE)), dice.randrange(RUNGS)))
    return edges


def model_of(edges, weak):
    # Each edge is one number, and each state has three, some of them repeats.
    table = [[constraint * 1000 + target for constraint, target in (own * 3)[:3]] or [0, 0, 0]
             for own in edges.values()]
    return f"""const EDGES = {table}
        var s: 0..{len(edges) - 1}
        action step_by(constraint: 0..{LEAVE}, edge: 0..2) when s != {RUNGS} and EDGES[s][edge] / 1000 == constraint {{
            s = EDGES[s][edge] % 1000
        }}
        final done: s == {RUNGS}
        ltl arrives: eventually(s == {RUNGS})
        ctl must_arrive: AF(s == {RUNGS})
        """ + "".join(f"{'' if constraint in weak else 'strong '}fair step_by({constraint}, _)\n"
                      for constraint in range(LEAVE + 1))


class Fairness(Case):
    def test_random_ladders(self):
        results = []
        for seed in range(20):
            dice = random.Random(seed)
            edges = random_ladder(dice)
            weak = {DOWN, LEAVE} | {constraint for constraint in range(RUNGS // 2) if dice.random() < 0.01}
            report = self.check(self.write(model_of(edges, weak)))
            results.append("violated" if has_fair_cycle(edges, set(edges) - {RUNGS}, weak) else "holds")
            with self.subTest(seed=seed):
                self.assert_report(report, [f"arrives={results[-1]}", f"must_arrive={results[-1]}"])
                for trace in (entry["trace"] for entry in report["properties"] if "trace" in entry):
                    loop = trace["steps"][trace["loop"]:]
                    self.assertTrue(is_fair(edges, [step["state"]["s"] for step in loop],
                                            {step["args"]["constraint"] for step in loop}, weak))
        self.assertGreater(min(results.count("holds"), results.count("violated")), 4)
