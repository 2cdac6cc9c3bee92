"""Partial-order reduction: the same verdicts as the full search. VERVET_RANDOM_MODELS=N tries more random models."""
import json
import os

from random_concurrent import BusyGenerator, FairGenerator, ForgetfulGenerator, VetGenerator
from random_murphi import Generator
from support import SANITIZED, SHARED, Case, large, needs_shared, read_table, vervet


def verdicts(report):
    return {"never_enabled": report["never_enabled"],
            **{entry["name"]: entry["result"] for entry in report["properties"]}}


WORKERS = """
const N = 6
const BUG = false
var done: array[N] of 0..9
action work(w: 0..N-1) when done[w] < 9 { done[w] += 1 }
final over: true
invariant behind: not (BUG and done[N - 1] == 9 and done[N - 2] == 9)
"""
SERVER = """
const N = 6
var requests: channel[N] of 0..N-1
var waiting: array[N] of bool
var thought: array[N] of 0..3
var served: 0..4
action think(c: 0..N-1) when thought[c] < 3 { thought[c] += 1 }
action ask(c: 0..N-1) when thought[c] == 3 and not waiting[c] {
  requests.send(c); waiting[c] = true; thought[c] = 0
}
action serve when served < 4 { let c = requests.receive(); waiting[c] = false; served += 1 }
"""


class Automatic(Case):
    def test_a_small_model_keeps_its_counts(self):
        self.assert_report(self.check(self.write(WORKERS), "-DN=5"), ["reduction=False", "states=100000"])

    def test_a_large_model_is_reduced(self):
        model = self.write(WORKERS)
        self.assert_report(self.check(model, "-DN=40"), ["result=holds", "reduction=True", "states=361"])
        self.assertIn("361 states after reduction", vervet("check", model, "-DN=40").stdout)

    @large
    def test_off_gives_the_full_search(self):
        report = self.check(self.write(WORKERS), "--reduction", "off", "-DBUG=true")
        self.assert_report(report, ["reduction=False", "states=1000000", "behind=violated@18"])
        self.assertNotIn("shortest", report["properties"][-1]["trace"])

    def test_a_trace_is_shortened_and_says_so(self):
        report = self.check(self.write(WORKERS), "-DN=40", "-DBUG=true")
        self.assert_report(report, ["reduction=True", "behind=violated@18"])
        self.assertIs(report["properties"][-1]["trace"]["shortest"], False)
        self.assertIn("--reduction off finds the shortest", report["properties"][-1]["notes"][-1])

    def test_an_early_violation_keeps_its_shortest_trace(self):
        report = self.check(self.write(WORKERS + "invariant early: done[3] < 2"), "-DN=40")
        self.assert_report(report, ["reduction=True", "early=violated@2"])
        self.assertNotIn("shortest", report["properties"][-1]["trace"])

    def test_a_reduction_that_saves_nothing_is_given_up(self):
        dials = "var dial: array[6] of 0..7\naction turn(d: 0..5) { dial[d] = (dial[d] + 1) % 8 }\n"
        self.assert_report(self.check(self.write(dials)), ["reduction=False", "states=262144"])

    def test_threads_change_nothing(self):
        model = self.write(SERVER)
        for mode in ("on", "auto"):
            reports = [self.check(model, "--reduction", mode, "--threads", n) for n in (1, 3)]
            for report in reports:
                del report["seconds"]
            self.assertEqual(reports[0], reports[1])
            self.assert_report(reports[0], ["reduction=True", "deadlock=violated"])

    def test_a_limit_on_depth_needs_the_full_search(self):
        model = self.write(WORKERS)
        self.assert_report(self.check(model, "-DN=40", "--max-depth", 4), ["reduction=False", "states=135751"])
        run = vervet("check", model, "--reduction", "on", "--max-depth", 4)
        self.assertEqual(run.returncode, 2)
        self.assertIn("do not work together", run.stderr)


LOGGED = """
var n: array[2] of 0..199
var last: 0..1
var calls: 0..6
action up(i: 0..1) when n[0] + n[1] < 199 { n[i] += 1; last = i; calls = (2 * calls + i + 1) % 7 }
final over: true
"""


def entry_of(report, name):
    return next(entry for entry in report["properties"] if entry["name"] == name)


class Forgetting(Case):
    def test_a_large_model_forgets_on_any_number_of_threads(self):
        model = self.write(LOGGED + "invariant near: n[0] != 149")
        reports = [self.check(model, "--threads", n) for n in (1, 3)]
        for report in reports:
            del report["seconds"]
        self.assertEqual(reports[0], reports[1])
        self.assert_report(reports[0], ["reduction=True", "states=20100", "near=violated@149"])
        self.assertEqual(reports[0]["forgotten"], [{"name": "last", "always": True}, {"name": "calls", "always": True}])
        trace = entry_of(reports[0], "near")["trace"]
        self.assertNotIn("shortest", trace)
        self.assertEqual(trace["steps"][-1]["state"]["calls"], 3)

    def test_a_lasso_closes_on_the_true_values(self):
        text = "var up: bool\nvar flips: 0..{0}\nfair _\nltl rests: eventually(always(up))\n" \
               "action flip {{ if up {{ up = false }} else {{ up = true }}; flips = (flips + 1) % ({0} + 1) }}"
        report = self.check(self.write(text.format(4)), "--reduction", "on")
        self.assert_report(report, ["states=2", "rests=violated@10"])
        self.assertEqual([step["state"]["flips"] for step in entry_of(report, "rests")["trace"]["steps"]],
                         [1, 2, 3, 4, 0] * 2)
        report = self.check(self.write(text.format(10**9)), "--reduction", "on")
        self.assertNotIn("loop", entry_of(report, "rests")["trace"])
        self.assertIn("the last 2 steps can be repeated for ever", " ".join(entry_of(report, "rests")["notes"]))


class Comparison(Case):
    def reports(self, paths, *options):
        run = vervet("check", "--format", "json", *options, *paths, timeout=3000)
        self.assertIn(run.returncode, (0, 1, 3, 4), run.stderr)
        return json.loads(run.stdout)["files"]

    def compare(self, paths, *options, judged=verdicts):
        """Returns how many of the models had fewer states after the reduction."""
        smaller = 0
        both = [self.reports(paths, "--threads", 1, "--reduction", mode, *options) for mode in ("off", "on")]
        self.assertEqual([len(reports) for reports in both], [len(paths)] * 2)
        for full, reduced in zip(*both):
            with self.subTest(model=full["file"]):
                self.assertEqual(judged(reduced), judged(full))
                self.assertLessEqual(reduced["states"], full["states"])
                smaller += reduced["states"] < full["states"]
        return smaller


class RandomModels(Comparison):
    def seeds(self, usual):
        first = int(os.environ.get("VERVET_FIRST_SEED", 0))
        return range(first, first + int(os.environ.get("VERVET_RANDOM_MODELS", usual // 5 if SANITIZED else usual)))

    def test_concurrent_models(self):
        paths = [self.write(VetGenerator(seed).model(), f"{seed}.vet") for seed in self.seeds(120)]
        self.assertGreater(self.compare(paths), len(paths) // 2)

    def models(self, generator, usual, more=""):
        return [self.write(generator(seed).model() + more, f"{seed}.vet") for seed in self.seeds(usual)]

    def test_forgetting_alone_keeps_the_shortest_runs(self):
        def with_lengths(report):
            finite = [entry for entry in report["properties"] if "trace" in entry and entry["kind"] != "ltl"]
            return verdicts(report), {entry["name"]: len(entry["trace"]["steps"]) for entry in finite}

        # A `ctl` formula rules out stubborn sets.
        paths = self.models(ForgetfulGenerator, 50, "ctl unreduced: AG(EF(pc0 >= 0))\n")
        self.assertGreater(self.compare(paths, judged=with_lengths), len(paths) // 3)

    def test_forgetting_with_stubborn_sets(self):
        self.assertGreater(self.compare(self.models(ForgetfulGenerator, 30)), 0)

    def test_deadlock_alone(self):
        def without_unused_actions(report):
            return {**verdicts(report), "never_enabled": None}

        paths = self.models(BusyGenerator, 40)
        smaller = self.compare(paths, "--property", "deadlock", judged=without_unused_actions)
        self.assertGreater(smaller, len(paths) // 2)

    def test_fairness_to_single_actions(self):
        self.assertGreater(self.compare(self.models(FairGenerator, 40)), 0)

    def test_depth_first(self):
        paths = [self.write(VetGenerator(f"depth {seed}").model(), f"{seed}.vet") for seed in self.seeds(20)]
        self.assertGreater(self.compare(paths, "--search", "dfs"), 0)

    def test_murphi_models(self):
        self.compare([self.write(Generator(seed).model(), f"{seed}.m") for seed in self.seeds(10)])


@needs_shared
@large
class Corpus(Comparison):
    def test_small_models(self):
        rows = read_table(SHARED / "murphi" / "manifest.tsv")
        paths = [SHARED / "murphi" / row["file"] for row in rows if row["size"] == "small" and row["expect"] == "pass"]
        self.assertGreater(self.compare(paths), 0)
