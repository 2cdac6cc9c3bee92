"""`vervet step`, from a pipe and in a terminal."""
import os
import pty
import select
import signal
import subprocess
import tempfile
import time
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

    def test_a_run_with_symmetric_values_is_saved_and_loaded(self):
        (self.folder / "m.vet").write_text("""
            type Name = symmetric(2) as text("A-Z", 1..9)
            record Entry { name: Name }
            var seen: set of Name
            action put(e: Entry) when e.name not in seen { seen |= {e.name} }
            final full: len(seen) == 2""")
        run = self.play("random 2\nsave t.json\nscenario s.vet\nprint")
        self.assertEqual(self.play("load t.json\nprint").splitlines()[-1], run.splitlines()[-1])
        self.assertRegex(self.program("check", "s.vet", "--property", "saved_run").stdout, "holds +saved_run")
        self.program("walk", "m.vet", "--format=json", "--output=w.json")
        self.assertIn("put(Entry(name: Name#0))", self.play("load w.json"))

    def test_a_scenario_keeps_the_constants_of_its_run(self):
        (self.folder / "m.vet").write_text("enum E { A, B }\nconst K = A\nconst N = 1\nvar x: 0..N\n"
                                           "action up when x < N and K == B { x += 1 }")
        self.program("step", "m.vet", "-DN=1+1", "-DK=B", typed="\ufeffup\r\nup\r\nscenario s.vet")
        self.assertRegex(self.program("check", "s.vet", "--property", "saved_run").stdout, "holds +saved_run")

    def test_options_and_commands_can_name_the_parts_of_a_copy(self):
        (self.folder / "part.vet").write_text("const TOP = 2\nvar x: 0..TOP\naction up when x < TOP { x += 1 }")
        (self.folder / "m.vet").write_text('import "part.vet" as c\nconst N = 0')
        run = self.program("step", "m.vet", "-DN=c.TOP", typed="until c.x == N\nprint c.x")
        self.assertTrue(run.stdout.endswith("  c.x = 2\n"), run.stderr)
        self.assertIn("c.x > 0 = true", self.program("graph", "m.vet", "--view", "c.x > 0").stdout)
        (self.folder / "log").write_text('{"action": "c.up", "state": {"c.x": 2}}\n')
        codes = [self.program("conform", "m.vet", "log", *more).returncode for more in ([], ["--hidden", "c.up"])]
        self.assertEqual(codes, [1, 0])

    def test_a_mistake_is_located_in_the_expression(self):
        self.assertIn("expression:1:5: error: unknown name 'y'", self.play("print x + y", code=2))

    def test_a_step_that_an_assumption_cuts_is_not_called_disabled(self):
        (self.folder / "m.vet").write_text("var x: 0..9\naction up assume x < 1 { x += 1 }")
        self.assertIn("no step is enabled within the model's assumptions", self.play("up\nsteps"))

    def test_a_failed_command_ends_a_pipe(self):
        for typed in ["add", "3", "jump", "print y", "until x", "back 5", "add(1)\nuntil x == 0", "save m.vet",
                      "until x == 8\nadd(2)\nsteps"]:
            with self.subTest(typed):
                self.assertIn("error", self.play(typed, code=2))
        self.assertEqual((self.folder / "m.vet").read_text(), MODEL)


class InATerminal(unittest.TestCase):
    def setUp(self):
        model = tempfile.NamedTemporaryFile("w", suffix=".vet")
        self.addCleanup(model.close)
        print("var n: 0..1_000_000_000_000\naction up { n += 1 }", file=model, flush=True)
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        # Only a controlling terminal turns Ctrl-C into a signal.
        self.process = subprocess.Popen(["setsid", "--ctty", VERVET, "step", model.name, "--timeout=600"],
                                        stdin=other_end, stdout=other_end, stderr=other_end)
        os.close(other_end)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        self.type("", "step> ")

    def type(self, keys, awaited):
        os.write(self.terminal, keys.encode())
        shown = ""
        while awaited not in shown:
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], shown)
            shown += os.read(self.terminal, 4096).decode()
        # The line editor shows its prompt, or a key, a moment before it waits for the next.
        time.sleep(0.1)
        return shown

    def test_ctrl_c_clears_the_line_or_stops_the_command(self):
        self.type("up\n", "step> ")
        self.type("back", "back")
        self.type("\x03", "step> ")
        self.type("until n < 0\n", "\n")
        # One that comes a second after the last would end a command that is stuck.
        time.sleep(1)
        self.assertRegex(self.type("\x03", "step> "), "interrupted|stopped")
        self.assertIn("  n = 1", self.type("print\n", "step> "))
        os.write(self.terminal, b"\x04")
        self.assertEqual(self.process.wait(60), 0)

    def test_a_request_to_terminate_ends_the_session(self):
        self.type("until n < 0\n", "\n")
        self.process.send_signal(signal.SIGTERM)
        self.assertEqual(self.process.wait(60), 3)
