"""Scenarios as walks and tests, and under mutation. Their verdicts are tested in tests/models/scenarios."""
import json
import sys

from support import Case, vervet

MODEL = """
var x: 0..9
var rolls: 0..9
action add(n: 1..2) when x + n <= 9 assume x < 2 { x += n }
action roll -> 1..3 { choose n in 1..3; x = n; return n }
action peek(observed shown: 0..1) { }
after roll { rolls = min(9, rolls + 1) }
scenario past_the_bound { for _ in 1..3 { add(2) }; assert x == 6 }
scenario follows_the_roll { let n = roll; for _ in 1..n { add(1) }; assert x == 2 * n and rolls == 1 }
scenario waits_for_one { peek(1) }
expect violated scenario wrong { add(1); assert x == 2 }
"""
PROGRAM = """
import json, sys
peeks = 0
for line in sys.stdin:
    request = json.loads(line)
    reply, action = {}, request.get("action")
    if request["op"] == "reset":
        x = 0
    elif action == "add":
        x += request["args"]["n"] - (x == int(sys.argv[1]))
    elif action == "roll":
        x = reply["returns"] = 3
    elif action == "peek":
        peeks += 1
        reply |= {"observed": {"shown": int(peeks == 3)}} if "observed" in open(sys.argv[2]).read() else {}
    print(json.dumps({**reply, "state": {"x": x}}), flush=True)
"""


class Scenarios(Case):
    def run_json(self, command, model, *arguments):
        run = vervet(command, self.write(model), "--format", "json", *arguments)
        self.assertTrue(run.stdout, run.stderr)
        return json.loads(run.stdout)

    def test_program(self, faulty_at=-1, model=MODEL, result="holds"):
        program = self.write(PROGRAM, "program.py")
        report = self.run_json("test", model, "--cover", "scenarios", "--", sys.executable, program, faulty_at,
                               self.folder / "model.vet")
        self.assertEqual(report["result"], result, report)

    def test_a_fault_past_the_assumptions_is_found(self):
        self.test_program(faulty_at=4, result="violated")

    def test_the_scenario_follows_the_programs_choice(self):
        self.test_program(faulty_at=5, result="violated")

    def test_a_scenario_that_the_model_violates_is_not_run(self):
        self.test_program(model=MODEL.replace("expect violated ", ""), result="incomplete")

    def test_a_model_without_scenarios_is_vacuous(self):
        self.test_program(model=MODEL.split("scenario")[0], result="vacuous")

    def test_a_choice_that_shows_later(self):
        self.test_program(model="""var x: 0..9
            var secret: 0..3
            action peek { choose n in 1..3; secret = n }
            action roll -> 1..3 { x = secret; return secret }
            action add(n: 1..2) when x < 8 { x += n }
            scenario reveals { peek; let n = roll; for _ in 1..n { add(1) }; assert x == 2 * n }""")

    def test_walks(self):
        suite = self.run_json("walk", MODEL, "--cover", "scenarios")
        self.assertEqual([[step["action"] for step in walk["steps"]] for walk in suite["walks"]],
                         [["add"] * 3, ["roll", "add"], ["peek"]])
        self.assertEqual((suite["goals"], suite["covered"]), (3, 3))

    def test_a_scenario_kills_mutants(self):
        report = self.run_json("mutate", """var x: 0..3
            def double() = 2 * x
            action step { x = (x + 1) % 4 }
            scenario counts { step; step; assert double() == 4 }""")
        killers = {mutant["change"]: mutant["by"] for mutant in report["killed_mutants"]}
        self.assertEqual(killers["`x = (x + 1) % 4` becomes `x = (x + 2) % 4`"], "counts")
        self.assertEqual(report["caught_nothing"], [])
