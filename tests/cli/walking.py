"""What the tests of walks share: the report, and a slow and obvious search for the cheapest cover."""
import heapq
import itertools
import json

from support import EXIT_CODES, Case, vervet


class WalkCase(Case):
    def walk(self, *arguments):
        """The JSON report of `vervet walk`, whose counts must agree with its walks and its exit code."""
        run = vervet("walk", "--format", "json", *arguments)
        self.assertIn(run.returncode, EXIT_CODES.values(), run.stderr)
        report = json.loads(run.stdout)
        self.assertEqual(run.returncode, EXIT_CODES[report["result"]])
        if "walks" in report:
            self.assertEqual(report["steps"], sum(len(walk["steps"]) for walk in report["walks"]))
            self.assertEqual(report["cost"], report["steps"] + report["restart_cost"] * len(report["walks"][1:]))
            self.assertLessEqual(report["lower_bound"], report["cost"])
            self.assertEqual(len(report["uncovered"]), report["goals"] - report["covered"])
        return report

    def assert_refused(self, arguments, *phrases):
        run = vervet("walk", *arguments)
        self.assertEqual((run.returncode, run.stdout), (2, ""), run.stderr)
        for phrase in phrases:
            self.assertIn(phrase, run.stderr)


def reachable_goals(starts, moves):
    """`starts` lists, and `moves(node)` gives, pairs of a next node and the set of goals met on the way."""
    goals, seen, pending = set(), set(), list(starts)
    while pending:
        node, met = pending.pop()
        goals |= met
        if node not in seen:
            seen.add(node)
            pending += moves(node)
    return goals


def cheapest_cover(starts, moves, restart_cost):
    """Dijkstra's search over every node and set of goals."""
    order = itertools.count()
    goals = frozenset(reachable_goals(starts, moves))
    queue = [(0, next(order), node, goals - met) for node, met in starts]
    seen = set()
    while True:
        cost, _, node, left = heapq.heappop(queue)
        if not left:
            return cost
        if (node, left) not in seen:
            seen.add((node, left))
            for price, options in ((1, moves(node)), (restart_cost, starts)):
                for target, met in options:
                    heapq.heappush(queue, (cost + price, next(order), target, left - met))
