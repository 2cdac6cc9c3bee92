"""`vervet simulate`, and the random runs and early ends of a large `check`."""
import json
import os
import shlex
import subprocess

from random_concurrent import VetGenerator
from support import ROOT, SANITIZED, SHARED, Case, large, needs_shared, vervet

# The fault needs a long run that never slips.
CLIMB = """
const BUG = true
const FAR = 300
var height: 0..FAR
var noise: 0..4095
action climb when height < FAR { height += 1; noise = (noise + 1) % 4096 }
action slip { height = 0; noise = (3 * noise) % 4096 }
action stir(bit: 0..1) { noise = (2 * noise + bit) % 4096 }
invariant near: not (BUG and height == FAR)
"""
COUNTERS = """
var a: 0..1_000_000
var b: 0..1_000_000
action left when a < 1_000_000 { a += 1 }
action right when b < 1_000_000 { b += 1 }
"""


def results(report):
    return {entry["name"]: entry["result"] for entry in report["properties"]}


def trace_of(report, name):
    return next(entry["trace"] for entry in report["properties"] if entry["name"] == name)


class Simulating(Case):
    def simulate(self, *arguments, seed=1, steps=40_000):
        run = vervet("simulate", "--format", "json", "--seed", seed, "--steps", steps, *arguments)
        self.assertTrue(run.stdout, run.stderr)
        report = json.loads(run.stdout)
        codes = {"violated": 1, "vacuous": 4, "unrefuted": 0, "holds": 0}
        self.assertEqual(run.returncode, codes[report["result"]], run.stderr)
        return report


class Simulate(Simulating):
    def test_no_violation_is_no_proof(self):
        report = self.simulate("specs/microwave.vet", steps=1001)
        self.assert_report(report, ["result=unrefuted", "steps=1001", "seed=1", "door_is_shut=unrefuted"])
        self.assertNotIn("states", report)
        text = vervet("simulate", "specs/microwave.vet", "--steps", 1001).stdout
        self.assertIn("no violation found, which is no proof: 1,001 steps", text)
        self.assertIn("unrefuted  door_is_shut", text)

    def test_the_shrinker_finds_the_shortest_way(self):
        report = self.simulate("specs/microwave.vet", "-DBORROW_BUG=true")
        self.assert_report(report, ["tick_takes_one_second=violated@6"])

    def test_a_lasso_is_shortened(self):
        # Runs wander widely in `noise`, so they seldom show the short way.
        model = "var n: 0..30\nvar noise: 0..9999\naction up when n < 30 { n += 1 }\nfair _\n" \
                "action stir(k: 1..40) when n < 30 { noise = (41 * noise + k) % 10000 }\n" \
                "action rest when n == 30 and noise > 0 { }\nltl low: always(n == 30 implies eventually(n == 0))"
        report = self.simulate(self.write(model), "--deadlock", "off", steps=4000)
        self.assert_report(report, ["low=violated@30"])
        self.assertEqual(trace_of(report, "low")["loop"], 30)

    @large
    def test_the_faults_of_raft_at_bounds_that_no_search_can_finish(self):
        bounds = ["models/raft.vet", "-DN=5", "-DMAX_TERM=5", "-DMAX_LOG=3", "-DIN_FLIGHT=6"]
        for fault, name in (("DOUBLE_VOTE_BUG", "one_leader_a_term"), ("STALE_LOG_BUG", "commits_agree")):
            report = self.simulate(*bounds, f"-D{fault}=true", "--property", name, steps=1_000_000)
            self.assert_report(report, [f"{name}=violated"])

    @large
    def test_progress_counts_steps(self):
        run = vervet("simulate", "specs/microwave.vet", "--timeout", 2.6, "--threads", 1)
        self.assertRegex(run.stderr, r"simulating: [\d,]+ steps?, depth")

    def test_a_deep_fault_is_found_and_shortened(self):
        report = self.simulate(self.write(CLIMB), steps=1_000_000)
        self.assert_report(report, ["near=violated@300"])
        self.assertIs(trace_of(report, "near")["shortest"], False)

    @large
    def test_threads_change_nothing(self):
        model = self.write(CLIMB)
        for options in ([], ["-DBUG=false"]):
            reports = [self.simulate(model, "--threads", n, *options, steps=200_000) for n in (1, 3)]
            for report in reports:
                del report["seconds"], report["repeat"]
            self.assertEqual(reports[0], reports[1])

    def test_shards_share_the_steps_and_differ(self):
        model = self.write("var n: 0..99\naction add(k: 1..9) when n + k < 99 { n += k }\nfinal over: true")
        reports = [self.simulate(model, "--shard", f"{i}/2", steps=20_001) for i in (1, 2)]
        self.assertEqual([report["steps"] for report in reports], [10_001, 10_000])
        self.assertNotEqual(reports[0]["runs"], reports[1]["runs"])
        empty = vervet("simulate", model, "--steps", 3, "--shard", "5/5")
        self.assertEqual(empty.returncode, 2)
        self.assertIn("this shard has no steps", empty.stderr)

    def test_weights(self):
        # The count of cut steps is that of the visits that follow `heads`.
        coin = "var up: bool\nvar odd: bool\nvar seen: bool\n{} action heads {{ up = true; odd = not odd }}\n" \
               "{} action tails {{ up = false; odd = not odd }}\naction look when up {{ seen = true }}\n" \
               "assume unseen: not seen"
        often, seldom = (self.simulate(self.write(coin.format(*weights)))["assumptions"][0]["cut"]
                         for weights in (("@weight(50)", ""), ("", "@weight(50)")))
        self.assertGreater(often, 2 * seldom)

    def test_a_loop_must_be_fair(self):
        model = "var n: 0..2\nvar done: bool\naction spin { n = (n + 1) % 3 }\nfair spin\n" \
                "action end when n == 1 and not done { done = true }\nltl ends: eventually(done)\n"
        for fairness, result in (("", "violated"), ("fair end", "violated"), ("strong fair end", "unrefuted")):
            report = self.simulate(self.write(model + fairness), steps=2000)
            self.assertEqual(results(report)["ends"], result, fairness)

    def test_a_cut_step_is_no_deadlock_and_no_end(self):
        model = "var n: 0..9\naction up { n += 1 }\nassume small: n < 5\nfair up\nltl far: eventually(n == 8)"
        report = self.simulate(self.write(model), steps=500)
        self.assert_report(report, ["deadlock=unrefuted", "far=unrefuted"])
        self.assertGreater(report["assumptions"][0]["cut"], 0)

    def test_the_seed_is_logged_and_repeats(self):
        model = self.write(CLIMB)
        environment = {**os.environ, "XDG_STATE_HOME": str(self.folder)}
        first = json.loads(vervet("simulate", model, "-DFAR=4", "--format", "json", env=environment).stdout)
        logged = json.loads(vervet("seeds", "--format", "json", env=environment).stdout)["runs"]
        self.assertEqual([(run["seed"], run["result"]) for run in logged], [(first["seed"], "violated")])
        again = vervet("simulate", "--seed", "last", "--format", "json", env=environment)
        repeated = subprocess.run(shlex.split(first["repeat"]), capture_output=True, check=False, env=environment)
        for run in (again, repeated):
            self.assertEqual(json.loads(run.stdout)["properties"], first["properties"])

    def test_reports(self):
        files = {form: self.folder / form for form in ("junit", "sarif", "markdown")}
        reports = [f"--report={form}={path}" for form, path in files.items()]
        self.assertEqual(vervet("simulate", "specs/microwave.vet", "--steps", 100, *reports).returncode, 0)
        self.assertIn('errors="0"', files["junit"].read_text())
        self.assertEqual(json.loads(files["sarif"].read_text())["runs"][0]["results"], [])
        self.assertIn("no proof", files["markdown"].read_text())

    def test_misuse(self):
        for arguments, message in ((["specs"], "takes one model"), ([], "no model is named"),
                                   (["specs/lock.vet", "--property", "none_such"], "none_such")):
            run = vervet("simulate", *arguments)
            self.assertEqual(run.returncode, 2)
            self.assertIn(message, run.stderr)


class AgainstTheSearch(Simulating):
    def compare(self, paths):
        """What a simulation decides, the search decides in the same way. Most violations must be found."""
        violated = found = 0
        full = json.loads(vervet("check", "--format", "json", "--reduction", "off", *paths).stdout)["files"]
        for report in (report for report in full if "properties" in report and "not_finished" not in report):
            with self.subTest(model=report["file"]):
                exact = results(report)
                simulated = results(self.simulate(report["file"], "--threads", 1, steps=3000))
                decided = {name: result for name, result in simulated.items() if result != "unrefuted"}
                self.assertEqual(decided, {name: exact.get(name) for name in decided})
                violated += "violated" in exact.values()
                found += "violated" in decided.values()
        self.assertGreater(found, violated * 0.7)

    def test_random_models(self):
        seeds = range(int(os.environ.get("VERVET_RANDOM_MODELS", 10 if SANITIZED else 40)))
        self.compare([self.write(VetGenerator(seed).model(), f"{seed}.vet") for seed in seeds])

    @large
    def test_temporal_models(self):
        models = sorted((ROOT / "tests" / "models").glob("*/*.vet"))
        self.compare([path for path in models if "\nltl " in path.read_text() or "\nctl " in path.read_text()])


@large
class LargeSearch(Case):
    def test_a_deep_fault_is_found_early_on_any_number_of_threads(self):
        reports = [self.check(self.write(CLIMB), "--fail-fast", "--threads", n) for n in (1, 3)]
        for report in reports:
            del report["seconds"]
        self.assertEqual(reports[0], reports[1])
        self.assert_report(reports[0], ["near=violated@300", "deadlock=incomplete"])
        self.assertLess(reports[0]["depth"], 300)
        self.assertIs(trace_of(reports[0], "near")["shortest"], False)

    def test_the_search_replaces_the_run_with_its_own(self):
        model = self.write(COUNTERS.replace("1_000_000", "400") + "invariant near: a + b < 500\nfinal over: true")
        self.assertIn("found ahead of the search", vervet("check", model).stdout)
        report = self.check(model)
        self.assert_report(report, ["near=violated@500", "errors=holds"])
        self.assertNotIn("shortest", trace_of(report, "near"))

    def test_it_ends_once_all_that_was_asked_is_decided(self):
        model = self.write(COUNTERS + "reachable near: a == 2 and b == 2\nltl back: always(eventually(b == 0))\n"
                           "invariant fine: a >= 0")
        report = self.check(model, "--property", "near", "--property", "back")
        self.assertEqual(results(report), {"near": "holds", "back": "violated"})
        self.assertIn("errors were reported only as they were met", report["not_finished"])
        report = self.check(model, "--property", "near", "--property", "fine", "--max-states", 300_000)
        self.assertIn("limit", report["not_finished"])

    def test_a_limit_suggests_a_simulation(self):
        self.assertIn("'vervet simulate'", vervet("check", self.write(COUNTERS), "--max-states", 10).stdout)

    @needs_shared
    def test_races(self):
        for name in ("leader 30", "sort 30", "ring 20", "window 40", "peterson 6", "server 12", "bank 12"):
            with self.subTest(model=name):
                text = subprocess.check_output(["python3", SHARED / "bench" / "races.py", *name.split(), "vet", "bug"])
                report = self.check(self.write(text), "--fail-fast", "--max-states", 10_000_000)
                self.assert_report(report, ["result=violated"])
