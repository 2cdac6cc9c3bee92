"""Seeds and their log. What tests/stored holds was written by an earlier release, and must go on working."""
import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

from driving import COUNTER, COUNTING, EDITOR, EDITOR_MODEL, DrivingCase
from support import ROOT

STORED = ROOT / "tests" / "stored"


class Seeds(DrivingCase):
    def setUp(self):
        super().setUp()
        self.log = self.folder / "state" / "vervet" / "seeds.jsonl"
        self.path = self.model(COUNTER)
        self.command = self.program(COUNTING, record=True)

    def run_monkey(self, *options):
        run = self.vervet("test", self.path, "--monkey", "smart", "--steps", 200, *options, "--", *self.command)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run

    def history(self):
        return json.loads(self.vervet("seeds", "--format", "json").stdout)["runs"]

    def test_runs_differ_and_last_repeats(self):
        self.run_monkey()
        first = self.requests()
        self.run_monkey()
        second = self.requests()
        self.assertNotEqual(first, second)
        for arguments in ((), (self.path,), (self.path, "--monkey", "smart", "--", *self.command)):
            self.requests_file.unlink()
            run = self.vervet("test", "--seed", "last", *arguments)
            self.assertEqual((run.returncode, self.requests()), (0, second), run.stderr)
            self.assertNotIn("changed", run.stderr)
        self.assertEqual([run["result"] for run in self.history()], ["holds"] * 5)
        self.assertEqual(len({run["seed"] for run in self.history()}), 2)

    def test_a_change_in_an_imported_file_is_told(self):
        self.path = self.write('import "model.vet"', "outer.vet")
        self.run_monkey()
        self.assertFalse(self.history()[0]["model_changed"])
        self.write(COUNTER + "action wait { }")
        self.assertIn("the model has changed", self.vervet("seeds").stdout)
        self.assertIn("the model has changed", self.run_monkey("--seed", "last").stderr)

    def test_runs_that_overlap(self):
        with ThreadPoolExecutor(12) as pool:
            list(pool.map(lambda seed: self.run_monkey("--seed", seed), range(12)))
        lines = [json.loads(line) for line in self.log.read_text().splitlines()]
        self.assertEqual(sorted((line["seed"], line["result"]) for line in lines), [(i, "holds") for i in range(12)])

    def test_no_history(self):
        self.assertEqual(self.history(), [])
        self.assert_refused("test", "--seed", "last", message="no test has run")

    def test_a_log_that_cannot_be_written_does_not_stop_the_test(self):
        self.write("", "state")
        self.assertIn("cannot add to the seed log", self.run_monkey().stderr)

    def test_a_stored_log_opens_even_with_a_torn_line(self):
        self.log.parent.mkdir(parents=True)
        shutil.copy(STORED / "seeds.jsonl", self.log)
        self.run_monkey("--seed", 2**64 - 1)
        self.assertEqual([(run["seed"], run["result"]) for run in self.history()],
                         [(7, "violated"), (8, "unfinished"), (2**64 - 1, "holds")])
        self.assertRegex(self.vervet("seeds").stderr, r"seeds.jsonl:3:1: warning: .*1 line is left out")

    def test_a_stored_failure_replays(self):
        self.assert_fails(EDITOR_MODEL, [*EDITOR, "--undo-bug"], "--replay", STORED / "undo_failure.json",
                          steps=["append(a)", "append(b)", "cut(0)", "undo"])

    def test_a_seed_gives_the_same_requests_for_ever(self):
        digests = {}
        for monkey in ("dumb", "vaguely-smart", "smart"):
            command = ["sh", "-c", 'tee "$0" | "$@"', self.requests_file, *EDITOR]
            self.drive(EDITOR_MODEL, command, "--monkey", monkey, "--steps", 3000, "--seed", 7, result="holds")
            digests[monkey] = hashlib.sha256(json.dumps(self.requests()).encode()).hexdigest()[:16]
        self.assertEqual(digests, json.loads((STORED / "monkey_digests.json").read_text()))
