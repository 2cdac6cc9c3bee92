"""vervet-mpi against the search of one process. VERVET_RANDOM_MODELS=N tries more random models."""
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from mpirun import MPIRUN
from random_concurrent import VetGenerator
from random_murphi import Generator
from support import BUILD, EXIT_CODES, ROOT, Case, large, read_table, vervet
from test_models import directives
from test_reduction import WORKERS

PROGRAM = BUILD / "vervet-mpi"
needs_mpi = unittest.skipUnless(PROGRAM.exists() and shutil.which("mpirun"), "vervet-mpi is not built")
NO_GRAPH = "a cluster keeps no state graph"
DIALS = """
const N = 4
var dial: array[N] of 0..9
action turn(d: 0..N-1) when dial[d] < 9 { dial[d] += 1 }
final over: true
invariant early: dial[0] < 2
invariant late: sum(d for d in dial) < 9 * N
"""
# The trial that decides whether to forget `junk` needs more than 1 MiB, and a third of the search needs less.
FORGETFUL = """
var x: 0..125
var y: 0..125
var junk: 0..6
var pad: array[4] of 0..1_000_000_000
action move(right: bool) when (if right then x else y) < 125 {
  if right { x += 1 } else { y += 1 }
  junk = (if right then junk * 2 + 1 else junk + 3) % 7
  for j in 0..3 { pad[j] = (x * 7919 + y * 104729) * (j + 1) % 1_000_000_000 }
}
invariant late: x + y < 248
invariant padded: sum(each for each in pad) != 1
"""
# Each step changes `mark` until the gate opens, which no short walk reaches. After that, nothing else changes.
DECEPTIVE = """
var dial: array[6] of 0..7
var mark: 0..2_097_151
var open: bool
def weight() = sum(dial[d] * (d + 1) * 7919 * 7919 for d in 0..5) % 2_097_152
action turn(d: 0..5) when not open { dial[d] = (dial[d] + 1) % 8; mark = weight() }
action enter when not open and all(dial[d] == 7 for d in 0..5) { open = true }
action stir(bit: 0..1) when open { mark = (2 * mark + bit) % 2_097_152 }
invariant early: dial[0] < 2
"""
ENDLESS = ["-DN=14", "--reduction", "off"]


def command_for(ranks, *arguments):
    return [*MPIRUN, "-n", str(ranks), PROGRAM, *map(str, arguments)]


def run(command, **options):
    return subprocess.run(command, check=False, capture_output=True, encoding="utf-8", timeout=300, **options)


def verdicts(report):
    return {entry["name"]: entry["result"] for entry in report["properties"]}


def without_times(report):
    return {key: value for key, value in report.items() if key != "seconds"}


class ClusterCase(Case):
    def check_on(self, ranks, *arguments):
        done = run(command_for(ranks, "check", "--format", "json", *arguments))
        self.assertTrue(done.stdout, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, EXIT_CODES[report["result"]], done.stderr)
        return report

    def drop_undecided(self, alone, shared):
        """Takes the temporal properties that the cluster left undecided out of both reports."""
        undecided = {entry["name"] for entry in shared["properties"] if NO_GRAPH in json.dumps(entry)}
        for entry in shared["properties"]:
            if entry["name"] in undecided:
                self.assertEqual(entry["result"], "incomplete")
                self.assertNotIn(entry["kind"], ("invariant", "step", "reachable", "deadlock", "errors"))
        if not undecided:
            return alone, shared
        return [{**report, "result": None,
                 "properties": [entry for entry in report["properties"] if entry["name"] not in undecided]}
                for report in (alone, shared)]

    def assert_same_reports(self, paths, *options, ranks=(2, 3)):
        options = [*paths, "--reduction", "off", *options]
        reports = self.check(*options)["files"]
        self.assertEqual(len(reports), len(paths))
        for count in ranks:
            for alone, shared in zip(reports, self.check_on(count, *options)["files"], strict=True):
                with self.subTest(model=alone["file"], ranks=count):
                    alone, shared = self.drop_undecided(alone, shared)
                    self.assertEqual(without_times(shared), without_times(alone))

    def random_models(self, usual, name=""):
        seeds = range(int(os.environ.get("VERVET_RANDOM_MODELS", usual)))
        return [self.write(VetGenerator(f"cluster {name} {seed}").model(), f"{seed}.vet") for seed in seeds]


@needs_mpi
@large
class SameReports(ClusterCase):
    def test_examples(self):
        paths = [path for path in sorted(ROOT.glob("specs/*.vet")) if path.stem != "countdown"]
        paths += [path for topic in ("assumptions", "symmetry", "vacuity", "parts")
                  for path in sorted(ROOT.glob(f"tests/models/{topic}/*.*")) if directives(path, "expect")]
        # A level costs a few exchanges, which are slow when the ranks must take turns on a core.
        trial = vervet("check", "--format", "json", "--reduction", "off", "--max-states", 100_000, *paths)
        small = [file["file"] for file in json.loads(trial.stdout)["files"]
                 if 0 < file.get("states", 0) < 100_000 and file["depth"] < 200]
        self.assertGreater(len(small), 40)
        self.assert_same_reports(small)

    def test_random_models(self):
        murphi = [self.write(Generator(seed).model(), f"{seed}.m") for seed in range(5)]
        self.assert_same_reports(self.random_models(30) + murphi)

    def test_failing_fast_and_a_limit_on_depth(self):
        paths = [self.write(DIALS), self.write(DIALS.replace("< 9 {", "< 1 {"), "shallow.vet")]
        self.assert_same_reports(paths, "--fail-fast", ranks=[2])
        self.assertEqual([verdicts(report) for report in self.check_on(3, *paths, "--max-depth", 4)["files"]],
                         [verdicts(report) for report in self.check(*paths, "--max-depth", 4)["files"]])

    def test_several_threads_on_each_rank(self):
        paths = [self.write(DIALS), self.write(WORKERS, "workers.vet")]
        self.assert_same_reports(paths, "-DN=6", "--threads", 3, ranks=[2])

    def bytes_sent(self, model, *options):
        options, statistics = [model, "--reduction", "off", *options], self.folder / "ranks.tsv"
        report = self.check_on(2, *options, "--rank-statistics", statistics)
        self.assertEqual(without_times(report), without_times(self.check(*options)))
        return report, [int(row["bytes_sent"]) for row in read_table(statistics)]

    def test_most_successors_stay_on_their_rank(self):
        flags = "var flag: array[20] of bool\naction flip(f: 0..19) { flag[f] = not flag[f] }"
        report, sent = self.bytes_sent(self.write(flags))
        self.assertLess(sum(sent), 8 * report["transitions"] / 3)

    def test_a_search_that_fills_one_rank_starts_again(self):
        report, sent = self.bytes_sent(self.write(DECEPTIVE))
        self.assertEqual(report["states"], 8**6 + 2**21)
        # With a hash of the whole state, each rank sends half of the successors of its half of the states.
        self.assertGreater(min(sent), 8 * report["transitions"] / 4)

    def test_only_rank_0_writes(self):
        model, junit, statistics = self.write(DIALS), self.folder / "junit.xml", self.folder / "ranks.tsv"
        done = run(command_for(3, "check", model, "--report", f"junit={junit}", "--rank-statistics", statistics))
        self.assertEqual((done.returncode, done.stderr), (1, ""))
        self.assertEqual(done.stdout.splitlines()[:-1], vervet("check", model).stdout.splitlines()[:-1])
        self.assertIn("early", junit.read_text())
        self.assertEqual([int(row["bytes_sent"]) > 10_000 for row in read_table(statistics)], [True] * 3)


@needs_mpi
@large
class Reduction(ClusterCase):
    def test_random_models_keep_their_verdicts_on_any_number_of_ranks(self):
        paths = self.random_models(40, "reduced")
        full = self.check(*paths, "--reduction", "off")["files"]
        on_two, on_three = (self.check_on(ranks, *paths, "--reduction", "on")["files"] for ranks in (2, 3))
        for alone, shared, other in zip(full, on_two, on_three, strict=True):
            with self.subTest(model=alone["file"]):
                self.assertEqual(without_times(shared), without_times(other))
                alone, shared = self.drop_undecided(alone, shared)
                self.assertEqual((verdicts(shared), shared["never_enabled"]), (verdicts(alone), alone["never_enabled"]))
        smaller = sum(shared["states"] < alone["states"] for alone, shared in zip(full, on_two))
        self.assertGreater(smaller, len(paths) // 3)

    def test_it_is_used_where_it_pays(self):
        wheels = "var wheel: array[6] of 0..7\naction turn(w: 0..5) { wheel[w] = (wheel[w] + 1) % 8 }\n"
        paths = [self.write(WORKERS), self.write(wheels, "wheels.vet")]
        workers, cyclic = self.check_on(2, *paths, "-DN=20", "-DBUG=true")["files"]
        self.assert_report(workers, ["reduction=True", "behind=violated@18"])
        self.assert_report(cyclic, ["reduction=False", "states=262144"])

    def test_a_rank_with_less_memory_searches_the_same_system(self):
        arguments = ["check", self.write(FORGETFUL), "--format", "json", "--deadlock", "off", "--threads", "1"]
        self.assert_report(self.check(*arguments[1:2], *arguments[4:]), ["reduction=True", "states=15876"])
        done = run([*command_for(2, *arguments), ":", "-n", "1", "prlimit", "--data=130000000", PROGRAM, *arguments])
        self.assertEqual(done.returncode, 1, done.stderr)
        report = json.loads(done.stdout)
        self.assert_report(report, ["late=violated@248", "padded=holds"])
        self.assertEqual(report["states"], 15_876 if report["reduction"] else 108_991)


@needs_mpi
@large
class Endings(ClusterCase):
    def assert_cut_short(self, report, why):
        self.assert_report(report, ["early=violated@2", "late=incomplete"])
        self.assertIn(why, json.dumps(report))

    def test_limits(self):
        model = self.write(DIALS)
        for limit, why in ((["--max-states", 5000], "the limit of 5,000 states"), (["--timeout", 2], "the time limit"),
                           (["--max-memory", "1M"], "the memory limit")):
            with self.subTest(limit=limit):
                self.assert_cut_short(self.check_on(2, model, *ENDLESS, *limit), why)

    def signal_a_rank(self, number):
        """Sends the signal to the last rank, once the search has found a violation."""
        command = command_for(2, "check", self.write(DIALS), *ENDLESS, "--timeout", 100)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as process:
            self.assertIn("early", process.stdout.readline())
            ranks = [int(pid) for task in Path(f"/proc/{process.pid}/task").iterdir()
                     for pid in (task / "children").read_text().split()]
            os.kill(max(ranks), number)
            return process.stdout.read(), process.wait()

    def test_an_interrupt_of_one_rank_ends_in_a_report(self):
        output, code = self.signal_a_rank(signal.SIGINT)
        self.assertEqual(code, 1, output)
        self.assertRegex(output, "incomplete +late")
        self.assertIn("interrupted", output)

    def test_a_rank_that_dies_ends_the_run(self):
        output, code = self.signal_a_rank(signal.SIGKILL)
        self.assertNotIn(code, EXIT_CODES.values())
        self.assertNotIn("holds", output)

    def assert_refused(self, command, message):
        done = run(command, cwd=self.folder)
        self.assertEqual((done.returncode, done.stdout, done.stderr.count(message)), (2, "", 1), done.stderr)

    def test_ranks_that_differ_are_refused(self):
        self.write(DIALS)
        self.write(DIALS.replace("< 2", "< 3"), "edited/model.vet")
        (self.folder / "empty").mkdir()
        for folder, options, message in (("edited", [], "rank 1 has read another model than rank 0"),
                                         ("empty", [], "model.vet: error: cannot read"),
                                         (".", ["-DN=3"], "rank 1 has other options than rank 0")):
            with self.subTest(message=message):
                second = [":", "-n", "1", "--wdir", self.folder / folder, PROGRAM, "check", "model.vet", *options]
                self.assert_refused(command_for(1, "check", "model.vet") + second, message)

    def test_bad_usage_is_reported_once(self):
        self.write(DIALS)
        self.assert_refused(command_for(2, "walk", "model.vet"), "'walk' does not run on a cluster")
        self.assert_refused(command_for(2, "check", "model.vet", "--search", "dfs"), "only breadth-first")
        self.assert_refused(command_for(2, "check", "model.vet", "-o", "missing/report.txt"), "cannot write")
