"""The Python package and its plugin, run by Debian's pytest."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import ROOT, VERVET, large

EXAMPLES = ROOT / "docs" / "examples"


def pytest(*options, old="", new="", fault=""):
    """Runs the manual's example, with one piece of its text replaced."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(EXAMPLES / "stock.vet", folder)
        Path(folder, "test_stock.py").write_text((EXAMPLES / "test_stock.py").read_text().replace(old, new))
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "python"), "VERVET": str(VERVET.resolve())}
        environment["ORDERS_FAULT"] = fault
        command = ["/usr/bin/python3", "-B", "-m", "pytest", "-v", "-p", "vervet.plugin", "--vervet-seed=1", *options]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
        return done.stdout + done.stderr


class Plugin(unittest.TestCase):
    @large
    def test_the_example_passes_under_xdist(self):
        self.assertIn(" 2 passed in", pytest("-n", "2"))

    def test_a_case_runs_singly(self):
        self.assertIn(" 1 passed in", pytest("test_stock.py::Stock[cover]"))

    def test_a_wrong_guard_fails_with_the_shrunk_trace(self):
        output = pytest("-k", "monkey", old="> 3", new="> 2")
        self.assertRegex(output, r"(?s)seed 1\n.*violated.*2  add.* 1 failed, 1 deselected")
        self.assertNotRegex(output, r"\n +3  (add|take)")

    def test_a_mistake_is_no_refusal(self):
        output = pytest("-k", "cover", old='ValueError("the shelf is empty")', new="misspelt")
        self.assertRegex(output, r"(?s)NameError.* 1 failed")

    def test_an_incomplete_test_fails(self):
        output = pytest(old='.vet"', new='.vet", cases={"short": ["--monkey", "smart", "--steps", "1"]}')
        self.assertRegex(output, r"(?s)incomplete.* 1 failed")


@large
class HttpServer(unittest.TestCase):
    OPTIONS = ("-p", "no:cacheprovider", EXAMPLES / "test_orders.py")

    def test_the_correct_server_passes(self):
        self.assertIn(" 1 passed in", pytest(*self.OPTIONS))

    def test_a_stale_token_is_found(self):
        self.assertRegex(pytest(*self.OPTIONS, fault="stale-token"), r"(?s)violated.*logout.*buy.* 1 failed")
