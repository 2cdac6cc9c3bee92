"""Runs each shell command of tests/faults/cases.tsv in a copy of that folder, and checks its exit code and output."""
import csv
import os
import shutil
import subprocess

from support import BUILD, ROOT, Case, large

FAULTS = ROOT / "tests" / "faults"


class Faults(Case):
    def test_verdicts(self):
        self.run_cases("verdict")

    @large
    def test_limits(self):
        self.run_cases("limits")

    @large
    def test_search(self):
        self.run_cases("search")

    @large
    def test_covers(self):
        self.run_cases("covers")

    def run_cases(self, kind):
        with open(FAULTS / "cases.tsv", encoding="utf-8") as table:
            rows = [row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE) if row["kind"] == kind]
        self.assertTrue(rows)
        environment = {**os.environ, "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}
        for number, row in enumerate(rows):
            with self.subTest(command=row["command"]):
                folder = shutil.copytree(FAULTS, self.folder / str(number))
                run = subprocess.run(["bash", "-c", row["command"]], cwd=folder, env=environment, check=False,
                                     stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=300)
                self.assertIn(str(run.returncode), row["exits"].split(), f"{row['why']}\n{run.stdout}")
                self.assertIn(row["output"], run.stdout)
