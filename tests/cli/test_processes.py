"""Processes against twins that have none. The small cases are in tests/models/processes."""
import json
import os
import random

from random_process import RandomProcess
from support import SANITIZED, Case, vervet

PROGRAMS = int(os.environ.get("VERVET_RANDOM_PROCESSES", 10 if SANITIZED else 40))


class Processes(Case):
    def test_random_programs_have_the_states_of_their_flat_twins(self):
        compared = 0
        for seed in range(PROGRAMS):
            process = RandomProcess(random.Random(seed))
            counts = process.search(most_states=4000)
            if counts is None:
                continue
            compared += 1
            states, transitions, orbits, deadlock = counts
            verdicts = [f"deadlock={'violated' if deadlock else 'holds'}", "errors=holds"]
            options = [self.write(process.text), "--threads", 1, "--reduction", "off"]
            with self.subTest(seed=seed, model=process.text):
                self.assert_report(self.check(*options, "--symmetry", "off"),
                                   [f"states={states}", f"transitions={transitions}", *verdicts])
                self.assert_report(self.check(*options), [f"states={orbits}", *verdicts])
        self.assertGreater(compared, PROGRAMS // 3)

    def test_branches_in_a_row_are_not_multiplied(self):
        branches = "".join(f"if x == {i % 3} {{ a{i}: x = (x + 1) % 3 }} else {{ x = {i % 2} }}\n" for i in range(60))
        report = self.check(self.write(f"var x: 0..2\nprocess p {{ loop {{ top: x = 0\n{branches} }} }}"))
        self.assert_report(report, ["deadlock=holds", "errors=holds"])

    def test_a_copy_in_json(self):
        model = self.write("""process worker(t: 0..1) { var seen: 0..2 = t; read: seen = 2 }
            process main { go: let n = worker(1).seen; wait: await n == 2; stop: }
            reachable done: finished(worker(1)) and at(main.wait) and not at(main.stop) and worker(1).seen == 2""")
        trace = next(entry for entry in self.check(model)["properties"] if entry["name"] == "done")["trace"]
        self.assertEqual(trace["start"]["state"]["main"], {"at": "go", "n": None})
        self.assertEqual(sorted(step["action"] for step in trace["steps"]), ["main.go", "worker.read"])
        self.assertEqual(trace["steps"][-1]["state"]["worker"], [{"at": "read", "seen": 0}, {"at": None, "seen": 2}])

    def test_a_mutant_changes_code_that_stands_in_several_steps(self):
        model = self.write("""var x: 0..3
            process p { a: if x == 1 { b: x = 0 }; x = 2 }
            init(first: 0..1) { x = first }
            step ends_well on p.b: x == 2""")
        report = json.loads(vervet("mutate", model, "--format", "json").stdout)
        self.assertEqual([mutant["change"] for mutant in report["killed_mutants"]][-3:],
                         ["`x = 2` is dropped", "`x = 2` becomes `x = 1`", "`x = 2` becomes `x = 3`"])
        self.assertEqual(report["mutants"], 8)
