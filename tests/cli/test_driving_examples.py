"""The programs in docs/examples: the right ones pass, and each planted fault is shrunk to its shortest run."""
import json
import subprocess
import xml.etree.ElementTree as XML

from driving import EDITOR, EDITOR_MODEL, MICROWAVE, MONKEYS, OVEN, DrivingCase, calls
from support import large

BORROW = ["press(1)", "press(0)", "press(0)", "press(0)", "start", "tick"]
FAULTY_OVEN = [OVEN, "--borrow-bug"]


class Microwave(DrivingCase):
    @large
    def test_the_right_controller_passes_every_transition(self):
        report = self.drive(MICROWAVE, [OVEN], result="holds")
        self.assertEqual([report[key] for key in ("goals", "covered", "states", "transitions")],
                         [329_991, 329_991, 49_997, 329_991])
        self.assertEqual((report["never_ran"], report["never_compared"]), ([], []))

    @large
    def test_the_right_controller_passes_each_monkey(self):
        for monkey in MONKEYS:
            self.assertEqual(self.drive(MICROWAVE, [OVEN], "--monkey", monkey, result="holds")["steps"], 100_000)

    @large
    def test_a_cover_finds_the_borrow_fault(self):
        failure = self.assert_fails(MICROWAVE, FAULTY_OVEN, steps=BORROW)
        self.assertEqual(failure["expected"]["state"]["display"], [0, 9, 5, 9])
        self.assertEqual(failure["actual"]["state"]["display"], [0, 0, 0, 0])

    @large
    def test_monkeys_that_compare_find_the_borrow_fault(self):
        for monkey in MONKEYS[1:]:
            for seed in range(5):
                self.assert_fails(MICROWAVE, FAULTY_OVEN, "--monkey", monkey, "--seed", seed, steps=BORROW)
        self.drive(MICROWAVE, FAULTY_OVEN, "--monkey", "dumb", result="holds")

    def test_a_failure_ends_with_the_command_that_repeats_it(self):
        first = self.vervet("test", MICROWAVE, "--monkey", "smart", "--timeout", 100, "--", *FAULTY_OVEN)
        again = subprocess.run(first.stdout.splitlines()[-1], shell=True, env=self.environment, check=False,
                               capture_output=True, encoding="utf-8")
        self.assertEqual((first.returncode, again.returncode), (1, 1))
        timeless = [[line.rsplit(",", 1)[0] if line.startswith("violated:") else line
                     for line in run.stdout.splitlines()] for run in (first, again)]
        self.assertEqual(*timeless)

    def test_sending_ahead_changes_nothing(self):
        reports = [self.drive(MICROWAVE, FAULTY_OVEN, "--monkey", "smart", *more) for more in ((), ("--lockstep",))]
        for report in reports:
            del report["seconds"], report["failure"]["repeat"]
        self.assertEqual(*reports)

    def test_a_counterexample_of_the_checker_is_tried_on_the_real_thing(self):
        spec = self.write(f'import "{MICROWAVE}"\nstep exact on tick: seconds_left() == old(seconds_left()) - 1')
        trace = self.write(json.dumps(self.check(spec, "-D", "BORROW_BUG=true")), "report.json")
        self.assertEqual(self.drive(MICROWAVE, [OVEN], "--replay", trace, result="holds")["steps"], 6)
        self.assert_fails(MICROWAVE, FAULTY_OVEN, "--replay", trace, steps=BORROW)

    def test_junit(self):
        path = self.folder / "report.xml"
        run = self.vervet("test", MICROWAVE, "--monkey", "smart", "--seed", 1, "--format", "junit", "--output", path,
                          "--", *FAULTY_OVEN)
        self.assertEqual(run.returncode, 1)
        self.assertIn("press(1)", run.stdout)
        case = XML.parse(path).find(".//testcase")
        self.assertEqual(case.get("name"), "smart monkey")
        self.assertIn("--seed 1", case.find("failure").text)


class Editor(DrivingCase):
    def test_the_right_editor_passes(self):
        self.drive(EDITOR_MODEL, EDITOR, result="holds")
        for monkey in MONKEYS:
            self.drive(EDITOR_MODEL, EDITOR, "--monkey", monkey, "--steps", 3000, result="holds")

    def failures(self, fault):
        for seed in range(4):
            monkey = MONKEYS[1 + seed % 2]
            report = self.drive(EDITOR_MODEL, [*EDITOR, fault], "--monkey", monkey, "--seed", seed, result="violated")
            self.assertFalse(report["failure"]["flaky"])
            yield report

    def test_the_save_fault_shrinks_to_one_character(self):
        for report in self.failures("--save-bug"):
            edit, reopen = report["failure"]["trace"]["steps"]
            self.assertEqual(reopen["op"], "reopen")
            self.assertRegex(edit["args"]["text"], r"^[^\x00-\x7f]$")

    def test_the_undo_fault(self):
        for report in self.failures("--undo-bug"):
            self.assertEqual(calls(report["failure"]["trace"]), ["append(a)", "append(b)", "cut(0)", "undo"])

    def test_a_failure_replays_with_its_own_text_under_any_seed(self):
        report = next(self.failures("--save-bug"))
        for saved in (report, report["failure"]["trace"]):
            options = "--replay", self.write(json.dumps(saved), "saved.json"), "--seed", 99
            self.assert_fails(EDITOR_MODEL, [*EDITOR, "--save-bug"], *options, steps=calls(report["failure"]["trace"]))
            self.drive(EDITOR_MODEL, EDITOR, *options, result="holds")
