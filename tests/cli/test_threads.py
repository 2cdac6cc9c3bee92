"""The commands that use threads, on models whose levels are wide enough to share. The thread sanitizer runs these."""
import json

from support import Case, vervet

COUNTERS = """
enum Side { Left, Right }
var side: Side = Left
var n: array[0..6] of 0..3
action up(i: 0..6) { n[i] = (n[i] + 1) % 4 }
action turn { side = Right }
"""


class Threads(Case):
    def report(self, *arguments, threads=4, exit_code=0):
        run = vervet(*arguments, "--threads", threads, "--timeout", 1000, "--format", "json")
        self.assertEqual(run.returncode, exit_code, run.stderr)
        return json.loads(run.stdout)

    def test_diff_compares_states_of_other_types(self):
        old = self.write(COUNTERS, "old.vet")
        wider = COUNTERS.replace("of 0..3", "of 0..9").replace("Left, Right", "Right, Left")
        self.assertEqual(self.report("diff", old, self.write(wider))["states"], 2 * 4 ** 7)
        guarded = wider.replace("0..6) {", "0..6) when sum(n[j] for j in 0..6) < 15 {")
        self.assertEqual(self.report("diff", old, self.write(guarded), exit_code=1)["result"], "violated")

    def test_mutate_judges_each_mutant_as_one_thread_does(self):
        model = self.write(COUNTERS.replace("0..6", "0..3") + "step counts on up(i): n[i] == (old(n[i]) + 1) % 4")
        alone, shared = (self.report("mutate", model, threads=threads) for threads in (1, 4))
        self.assertGreater(alone["killed"], 4)
        self.assertEqual({**shared, "seconds": 0}, {**alone, "seconds": 0})
