"""A search that outgrows its memory goes on with a compact store and a temporary file."""
import contextlib
import json
import os
import resource
import subprocess
import time
import unittest
from pathlib import Path

from support import SANITIZED, VERVET, Case, vervet

# A limit below the program's own size leaves the search 1 MiB, in which the plain store holds 120,000 states at most.
TINY = ["--max-memory", "1K", "--reduction", "off"]
GRID = """var x: 0..499
var y: 0..399
action right when x < 499 { x += 1 }
action up when y < 399 { y += 1 }
invariant early: x + y < 40
invariant late: x + y < 890
"""
ENDLESS = """var cells: array[6] of 0..255
action bump(i: 0..5) { cells[i] = (cells[i] + 1) % 256 }
invariant early: cells[0] < 9
invariant fine: cells[0] >= 0
"""


def open_files(process):
    found = []
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            found.append(os.readlink(link))
    return found


class CompactStore(Case):
    def test_the_report_is_that_of_the_plain_store(self):
        def report(*options):
            run = vervet("check", model, "--format", "json", *options)
            return {**json.loads(run.stdout), "seconds": 0}

        model = self.write(GRID)
        for search in ["--threads", 1], ["--threads", 3], ["--search", "dfs"]:
            with self.subTest(search=search):
                plain = report("--reduction", "off", *search)
                self.assertEqual(plain["states"], 200_000)
                self.assertEqual(report(*TINY, *search), plain)

    def test_a_level_of_one_state_takes_little_memory(self):
        chain = self.write("var x: 0..40_000\naction up when x < 40_000 { x += 1 }\nfinal done: true\n")
        self.assert_report(self.check(chain, *TINY), ["states=40001", "deadlock=holds"])

    def test_a_full_disk_is_incomplete_and_keeps_the_traces(self):
        # The disk fills while the states are being moved to it, or later.
        for size, threads in (1000, 1), (700_000, 1), (700_000, 3):
            with self.subTest(size=size, threads=threads):
                run = vervet("check", self.write(ENDLESS), *TINY, "--threads", threads,
                             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))
                self.assertRegex(run.stdout, "not finished: the temporary file in .* could not be written")
                self.assertRegex(run.stdout, r"(?m)^incomplete +fine")
                self.assertRegex(run.stdout, r"(?m)^violated +early")
                self.assertRegex(run.stdout, r"(?m)^ +9 +bump\(0\)")
                self.assertNotRegex(run.stdout, r"(?m)^holds")

    @unittest.skipIf(SANITIZED, "a sanitizer takes memory of its own")
    def test_the_file_has_no_name_so_that_a_kill_leaves_nothing(self):
        if subprocess.check_output(["stat", "-f", "-c", "%T", self.folder], text=True).strip() in ("tmpfs", "ramfs"):
            self.skipTest("the folder for tests is in memory")
        folder = Path(self.folder).resolve() / "spill"
        folder.mkdir()
        command = [VERVET, "check", self.write(ENDLESS), "--max-memory", "100M", "--reduction", "off", "--threads", "1"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "TMPDIR": str(folder)}) as process:
            while not any(name.startswith(str(folder)) for name in open_files(process)):
                self.assertIsNone(process.poll())
                time.sleep(0.005)
            self.assertEqual(os.listdir(folder), [])
            process.kill()
        self.assertEqual(os.listdir(folder), [])
