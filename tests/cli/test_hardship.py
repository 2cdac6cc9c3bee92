"""Every command meets a full disk, a closed pipe, a cap on memory and a signal. It says so, exits with the right code,
and leaves neither half a file nor a process behind."""
import os
import re
import resource
import signal
import subprocess
import time
import unittest
from contextlib import suppress
from pathlib import Path

from driving import COUNTER, COUNTING, DrivingCase
from support import SANITIZED, VERVET

ENDLESS = """var n: 0..5
var cells: array[40] of 0..255
action bump(i: 0..39) { cells[i] = (cells[i] + 1) % 256 }
"""
MODEL = "specs/model.vet"
# Each command that searches, and how its report ends when it is whole.
SEARCHES = {
    f"check {MODEL} --format=json": r"\]}\n",
    "check specs --format=junit": r"</testsuites>\n",
    f"check {MODEL} --format=html": r"</html>\n",
    f"walk {MODEL} --format=json": r"}\n",
    f"test {MODEL} --format=json": r"}\n",
    f"graph {MODEL} --view=n": r"}\n",
    f"graph {MODEL} --view=n --format=html": r"</html>\n",
    f"mutate {MODEL} --format=json": r"}\n",
    f"diff {MODEL} {MODEL} --format=json": r"}\n",
}
MONKEY = {f"test {MODEL} --monkey=smart --timeout=TIME --format=junit": r"</testsuites>\n"}
COMMANDS = {**SEARCHES, **MONKEY, "seeds --format=json": r"\]}\n"}


def processes_in_session(leader):
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            name, fields = path.read_text(errors="replace").split("(", 1)[1].rsplit(")", 1)
            if fields.split()[3] == str(leader) and fields.split()[0] != "Z":
                found.append(name)
    return found


def catches(process, number):
    return int(re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1], 16) >> number - 1 & 1


class Hardship(DrivingCase):
    def start(self, command, *options, model=COUNTER, limit=None, stdout=subprocess.PIPE):
        self.write(model, MODEL)
        self.report = self.write("old", "out/report")
        words = [*command.replace("TIME", "0.2" if model == COUNTER else "100").split(), *options]
        if words[0] == "test":
            words += ["--", *self.program(COUNTING)]
        process = subprocess.Popen([VERVET, *words], cwd=self.folder, env=self.environment, encoding="utf-8",
                                   stdout=stdout, stderr=subprocess.PIPE, start_new_session=True,
                                   preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1],) * 2)))
        self.addCleanup(process.kill)
        return process

    def assert_ends(self, process, code, message, report="old"):
        """`report` is how the file must end."""
        printed = "".join(text or "" for text in process.communicate(timeout=120))
        self.assertEqual(process.returncode, code, printed)
        self.assertRegex(printed, message)
        self.assertEqual(os.listdir(self.report.parent), ["report"])
        self.assertRegex(self.report.read_text(encoding="utf-8")[-100:], rf"(?:{report})\Z")
        self.assertEqual(processes_in_session(process.pid), [])

    def closed_pipe(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        return writing

    def test_a_full_disk_leaves_the_old_file(self):
        for command in COMMANDS:
            with self.subTest(command):
                process = self.start(command, "-o", "out/report", limit=(resource.RLIMIT_FSIZE, 5))
                self.assert_ends(process, 2, "out/report: error: cannot write")

    def test_standard_output_that_is_full_or_closed(self):
        with open("/dev/full", "wb") as full:
            for command in [*COMMANDS, "--help"]:
                for stream, reason in (full, "No space left"), (self.closed_pipe(), "Broken pipe"):
                    with self.subTest(command, reason=reason):
                        self.assert_ends(self.start(command, stdout=stream), 2, f"cannot write to standard .*{reason}")

    def test_a_closed_pipe_does_not_cost_the_file(self):
        for command, ending in COMMANDS.items():
            with self.subTest(command):
                process = self.start(command, "-o", "out/report", stdout=self.closed_pipe())
                if command.startswith(("graph", "seeds")):
                    self.assert_ends(process, 0, "(?s).*", ending)
                else:
                    self.assert_ends(process, 2, "Broken pipe", ending)

    @unittest.skipIf(SANITIZED, "a sanitizer needs all of the address space")
    def test_a_cap_on_memory(self):
        for command, ending in SEARCHES.items():
            for options, limit in (["--max-memory=80M"], None), ([], (resource.RLIMIT_AS, 250 << 20)):
                with self.subTest(command, limit=limit):
                    process = self.start(command, "-o", "out/report", *options, model=ENDLESS, limit=limit)
                    self.assert_ends(process, 3, "the memory limit", f"old|{ending}")

    def test_ctrl_c_and_a_request_to_terminate(self):
        for command, ending in {**SEARCHES, **MONKEY}.items():
            for number in signal.SIGINT, signal.SIGTERM:
                with self.subTest(command, signal=number):
                    process = self.start(command, "-o", "out/report", model=ENDLESS)
                    while not catches(process, signal.SIGTERM):
                        time.sleep(0.002)
                    # One comes while the model is compiled, and one during the search.
                    time.sleep(0.2 if number == signal.SIGINT else 0)
                    process.send_signal(number)
                    self.assert_ends(process, 3, "interrupted|stopped before", f"old|{ending}")

    def test_a_signal_while_graphviz_runs(self):
        self.write("#!/bin/sh\nsleep 100\n", "bin/dot").chmod(0o755)
        self.environment["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        for command, code, message, report in ("graph", 3, "stopped before", "old"), ("check", 0, "holds", "</html>\n"):
            with self.subTest(command):
                process = self.start(f"{command} {MODEL} --format=html -o out/report")
                while "sleep" not in processes_in_session(process.pid) and process.poll() is None:
                    time.sleep(0.01)
                process.terminate()
                self.assert_ends(process, code, message, report)
