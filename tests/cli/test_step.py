"""`vervet step`, from a pipe."""
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import VERVET

MODEL = """
var x: 0..9
action add(n: 1..2) when x < 9 { x += n }
invariant small: x < 5
"""


class Step(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "m.vet").write_text(MODEL)

    def program(self, *words, typed=""):
        return subprocess.run([VERVET, *words], input=typed, cwd=self.folder, capture_output=True, text=True,
                              timeout=60)

    def play(self, typed, code=0):
        done = self.program("step", "m.vet", "--seed", "1", typed=typed)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stderr if code else done.stdout

    def test_steps_are_taken_and_undone(self):
        self.assertIn("x * 10 = 30", self.play("add(1)\n2\nadd(2)\nback\nprint x * 10"))

    def test_until_takes_the_fewest_steps_from_the_current_state(self):
        self.assertRegex(self.play("add(1)\nuntil x == 7"), r"4  add\(2\) +x = 7\n$")

    def test_a_seed_repeats_random_steps(self):
        run = self.play("random 4")
        self.assertEqual(run.count("add("), 4)
        self.assertEqual(run, self.play("random 4"))

    def test_a_counterexample_is_loaded(self):
        self.program("check", "m.vet", "--property", "small", "--format", "json", "--output", "c.json")
        self.assertIn("error at", self.play("load c.json"))
        self.assertIn("x >= 5 = true", self.play("load c.json 2\nprint x >= 5"))

    def test_a_saved_run_is_loaded_and_checked(self):
        self.play("add(2)\nsave t.json\nadd(1)\nsave t.json\nscenario s.vet")
        self.assertTrue(self.play("load t.json\nprint").endswith("  x = 3\n"))
        self.assertRegex(self.program("check", "s.vet", "--property", "saved_run").stdout, "holds +saved_run")

    def test_a_failed_command_ends_a_pipe(self):
        for typed in ["add", "3", "jump", "print y", "until x", "back 5", "add(1)\nuntil x == 0", "save m.vet",
                      "until x == 8\nadd(2)\nsteps"]:
            with self.subTest(typed):
                self.assertIn("error", self.play(typed, code=2))
        self.assertEqual((self.folder / "m.vet").read_text(), MODEL)
