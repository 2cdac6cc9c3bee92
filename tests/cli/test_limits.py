"""Each limit ends each kind of search with a report, and never with a pass."""
import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
import time
import unittest

from support import SANITIZED, VERVET, Case, large, vervet

SEARCHES = [["--threads", 1], ["--threads", 2], ["--threads", 7], ["--search", "dfs"]]

GRID = """const N = 99
var x: 0..N
var y: 0..N
action right when x < N { x += 1 }
action up when y < N { y += 1 }
final corner: x == N and y == N
invariant inside: x + y <= 2 * N
"""
ENDLESS = """var cells: array[40] of 0..255
action bump(i: 0..39) { cells[i] = (cells[i] + 1) % 256 }
invariant fine: cells[0] >= 0
"""
EARLY = "invariant early: cells[0] + cells[1] + cells[39] == 0\n"
SLOW_STEP = """var x: 0..1
action spin { var t = 0; for i in 0..4_000_000_000_000 { t = (t * 3 + i) % 1_000_003 }; x = t % 2 }
"""
SLOW_PROPERTY = """var x: 0..1
action flip { x = 1 - x }
invariant slow: all((i * i + x) % 1_000_003 != -1 - i % 2 for j in 0..1_000_000 for i in 0..1_000_000_000)
"""
SYMMETRIC = """type P = symmetric(14)
var edge: array[P] of set of P
action toggle(a: P, b: P) { if b in edge[a] { edge[a] -= {b} } else { edge[a] |= {b} } }
"""
# Runs a command, and prints its exit code and its peak memory in KiB.
MEASURE = """import resource, subprocess, sys
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(code, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Limits(Case):
    def assert_cut_short(self, run, reason):
        self.assertEqual(run.returncode, 3, run.stdout + run.stderr)
        self.assertRegex(run.stdout, f"not finished: {reason}")
        self.assertNotRegex(run.stdout, r"(?m)^(holds|violated)")

    def test_the_limit_on_states_is_exact(self):
        grid, endless = self.write(GRID), self.write(ENDLESS, "endless.vet")
        for search in SEARCHES:
            with self.subTest(search=search):
                self.assert_report(self.check(grid, "--max-states", 10_000, *search), ["result=holds", "states=10000"])
                self.assert_report(self.check(grid, "--max-states", 9_999, *search),
                                   ["deadlock=incomplete", "inside=incomplete", "states=9999"])
                self.assert_report(self.check(endless, "--max-states", 54_321, *search),
                                   ["result=incomplete", "states=54321"])
                self.assert_cut_short(vervet("check", grid, "--max-states", 1, *search), "the limit of 1 state")

    def test_the_limit_on_depth_is_exact(self):
        grid = self.write(GRID)
        for search in SEARCHES:
            with self.subTest(search=search):
                self.assert_report(self.check(grid, "--max-depth", 198, *search), ["result=holds", "depth=198"])
                self.assert_report(self.check(grid, "--max-depth", 197, *search),
                                   ["deadlock=incomplete", "states=9999", "depth=197"])
                self.assert_cut_short(vervet("check", grid, "--max-depth", 0, *search), "the depth limit of 0")

    def test_a_violation_outlasts_each_limit(self):
        model = self.write(ENDLESS + EARLY)
        for search in SEARCHES:
            for limit in (["--max-states", 3], ["--max-depth", 1], ["--timeout", 0.3]):
                with self.subTest(search=search, limit=limit):
                    self.assert_report(self.check(model, *limit, *search), ["early=violated@1", "fine=incomplete"])

    def test_timeout(self):
        others = [(text, []) for text in (SLOW_STEP, SLOW_PROPERTY, SYMMETRIC)]
        for text, search in [(ENDLESS, search) for search in SEARCHES] + others:
            with self.subTest(model=text, search=search):
                run = vervet("check", self.write(text), "--timeout", 0.2, *search, timeout=60)
                self.assert_cut_short(run, "the time limit of 0.2 s")

    def test_a_slow_view_does_not_hold_up_a_page(self):
        model = self.write("var x: 0..1\naction flip { x = 1 - x }\n")
        view = "all((i * i + x) % 1_000_003 != -1 - i % 2 for j in 0..1_000_000 for i in 0..1_000_000_000)"
        run = vervet("check", model, "--view", view, "--timeout", 1, "--format", "html", timeout=60)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertIn("the time limit", run.stdout)

    def test_loading_uses_up_the_timeout(self):
        for command in ("check", "graph", "mutate"):
            model = self.folder / f"{command}.vet"
            os.mkfifo(model)
            with self.subTest(command=command), subprocess.Popen([VERVET, command, model, "--timeout", "0.1"],
                                                                 stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
                # The model is tiny, but arrives after the timeout and the second of grace.
                with model.open("w") as pipe:
                    time.sleep(1.2)
                    pipe.write(GRID.replace("99", "1"))
                run.communicate()
                self.assertEqual(run.returncode, 3)

    def test_interrupts(self):
        model = self.write(ENDLESS + EARLY)
        for search, number in zip(SEARCHES, [signal.SIGINT, signal.SIGINT, signal.SIGTERM, signal.SIGINT]):
            report = self.folder / "report.json"
            command = [VERVET, "check", model, "--format", "json", "--output", report, *map(str, search)]
            with self.subTest(search=search), subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
                # The counterexample comes while the search goes on.
                self.assertIn("early", run.stdout.readline())
                run.send_signal(number)
                self.assertIn("not finished: interrupted", run.stdout.read())
                self.assertEqual(run.wait(), 1)
                self.assert_report(json.loads(report.read_text()), ["early=violated@1", "fine=incomplete"])

    def test_a_second_interrupt_ends_what_the_first_cannot(self):
        unread = self.folder / "unread"
        os.mkfifo(unread)
        command = [VERVET, "check", self.write(ENDLESS + EARLY), "--format", "json", "--output", unread]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            self.assertIn("early", run.stdout.readline())
            for _ in range(300):
                run.send_signal(signal.SIGINT)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    run.wait(0.2)
            run.kill()
            self.assertIn("interrupted again", run.stderr.read())
            self.assertEqual(run.wait(), 3)

    @unittest.skipIf(SANITIZED, "a sanitizer takes memory of its own")
    def test_max_memory_bounds_the_process(self):
        temporal = ENDLESS + "ltl again: always(cells[0] >= 0)\n"
        chain = "var x: 0..2_000_000_000\naction on { x += 1 }\n"
        for text, search in [(ENDLESS, search) for search in SEARCHES] + [(temporal, []), (chain, SEARCHES[-1])]:
            with self.subTest(model=text, search=search):
                command = [VERVET, "check", self.write(text), "--max-memory", "100M", *map(str, search)]
                code, peak = map(int, subprocess.check_output([sys.executable, "-c", MEASURE, *command]).split())
                self.assertEqual(code, 3)
                self.assertLessEqual(peak, 100 << 10)
        self.assert_cut_short(vervet("check", self.write(ENDLESS), "--max-memory", "1K"), "the memory limit")

    @unittest.skipIf(SANITIZED, "a sanitizer needs all of the address space")
    def test_a_limit_on_address_space(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (250 << 20, 250 << 20))

        model = self.write(ENDLESS)
        for search in [*SEARCHES, ["--threads", 16]]:
            with self.subTest(search=search):
                self.assert_cut_short(vervet("check", model, *search, preexec_fn=limit), "the memory limit")

    @unittest.skipIf(SANITIZED, "a sanitizer takes memory of its own")
    def test_a_violation_outlasts_a_trace_that_is_too_large(self):
        # The store shares the padding among its states, and a trace cannot.
        wide = "var x: 0..12_000\nvar padding: array[64_000] of bool\naction on when x < 12_000 { x += 1 }\n"
        report = self.check(self.write(wide + "invariant low: x < 12_000"), "--max-memory=100M", "--property=low")
        self.assert_report(report, ["result=violated", "low=violated"])
        self.assertRegex(report["properties"][0]["notes"][0], "trace could not be rebuilt: the memory limit")
        run = vervet("diff", self.write(wide), self.write(wide + "action off when x == 12_000 {}", "new.vet"),
                     "--max-memory=100M")
        self.assertEqual(run.returncode, 1)
        self.assertRegex(run.stdout, "the models differ, but .* the memory limit")

    @large
    def test_a_chain_and_its_trace(self):
        model = self.write("var x: 0..100_000\naction on when x < 100_000 { x += 1 }\n")
        for search in SEARCHES:
            with self.subTest(search=search):
                self.assert_report(self.check(model, *search), ["deadlock=violated@100000", "depth=100000"])
