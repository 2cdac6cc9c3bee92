"""The LTL translation against Spot, on a model that can do anything: there a formula holds if it is valid."""
import os
import random
import subprocess
import unittest
from pathlib import Path

from support import Case

ANYTHING = """
var a: bool  var b: bool  var c: bool
init(x: bool, y: bool, z: bool) { a = x; b = y; c = z }
action set(x: bool, y: bool, z: bool) { a = x; b = y; c = z }
"""
# As we write it, and as Spot does.
OPERATORS = [("not {}", "!{}"), ("next({})", "X{}"), ("always({})", "G{}"), ("eventually({})", "F{}"),
             ("{} and {}", "{} & {}"), ("{} or {}", "{} | {}"), ("{} == {}", "{} <-> {}"), ("until({}, {})", "{} U {}"),
             ("unless({}, {})", "{} W {}"), ("leads_to({}, {})", "G({} -> F{})")]


def formula(dice, depth):
    if depth == 0:
        return (dice.choice("aabbc"),) * 2
    ours, theirs = dice.choice(OPERATORS)
    parts = [formula(dice, dice.randrange(depth)) for _ in range(ours.count("{}"))]
    return f"({ours.format(*(part[0] for part in parts))})", f"({theirs.format(*(part[1] for part in parts))})"


def word_of(trace):
    states = [trace["start"]["state"], *(step["state"] for step in trace["steps"])]
    letters = ["&".join(("" if value else "!") + name for name, value in state.items()) for state in states]
    loop = trace.get("loop", len(letters) - 1)
    return ";".join([*letters[:loop], "cycle{" + ";".join(letters[loop:-1] or letters[-1:]) + "}"])


@unittest.skipUnless("VERVET_SPOT" in os.environ, "VERVET_SPOT does not name the folder of Spot's programs")
class Spot(Case):
    def matches(self, formulas, test):
        command = [Path(os.environ["VERVET_SPOT"]) / "ltlfilt", test, "--format=%L"]
        run = subprocess.run(command, input="\n".join(formulas), capture_output=True, text=True, check=False)
        self.assertEqual(run.stderr, "")
        return {int(line) - 1 for line in run.stdout.split()}

    def test_validity_and_counterexamples(self):
        dice = random.Random(1)
        # Disjunctions, so that a good share is valid.
        parts = [[formula(dice, 4) for _ in range(4)] for _ in range(400)]
        ours = [" or ".join(part[0] for part in disjuncts) for disjuncts in parts]
        theirs = [" | ".join(part[1] for part in disjuncts) for disjuncts in parts]
        model = self.write(ANYTHING + "".join(f"ltl p{i}: {text}\n" for i, text in enumerate(ours)))
        results = self.check(model)["properties"][2:]
        valid = self.matches(theirs, "--equivalent-to=1")
        self.assertTrue(100 < len(valid) < 300, len(valid))
        # A vacuous formula is true too. Many valid ones are decided by the initial states alone.
        self.assertEqual({i for i, result in enumerate(results) if result["result"] in ("holds", "vacuous")}, valid)
        for i in set(range(len(ours))) - valid:
            self.assertEqual(self.matches([theirs[i]], "--reject-word=" + word_of(results[i]["trace"])), {0}, ours[i])
