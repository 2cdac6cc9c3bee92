"""Runs the built program for the tests."""
import atexit
import csv
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VERVET_BUILD", ROOT / "build" / "release"))
VERVET = BUILD / "vervet"
# The public models are not part of the project. CI says where they are, and their tests are skipped elsewhere.
SHARED = Path(os.environ["VERVET_SHARED"]) if "VERVET_SHARED" in os.environ else None
needs_shared = unittest.skipUnless(SHARED, "VERVET_SHARED is not set")
# CTest names the sanitizer that the build has, if any.
SANITIZED = bool(os.environ.get("VERVET_SANITIZER"))
large = unittest.skipIf(SANITIZED, "too slow under the sanitizers, which see the same code on smaller input")
# Keeps the seed log of these runs out of the user's own.
STATE_HOME = tempfile.TemporaryDirectory()
atexit.register(STATE_HOME.cleanup)
os.environ["XDG_STATE_HOME"] = STATE_HOME.name
EXIT_CODES = {"holds": 0, "violated": 1, "incomplete": 3, "vacuous": 4}


def affordable(cases):
    """All of the cases, or under the sanitizers every fourth."""
    return cases[::4] if SANITIZED else cases


def vervet(*arguments, **options):
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 300, "cwd": ROOT, **options}
    return subprocess.run([VERVET, *map(str, arguments)], check=False, **options)


def read_table(path):
    with open(path, encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def broken_links(root):
    """The links in the manual under `root` that name a missing file or heading."""
    def prose(page):
        return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)

    def anchors(page):
        headings = re.findall(r"^#+ (.*)", prose(page), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in [root / "README.md", root / "CHANGELOG.md", *(root / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page))):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name} links to {path}#{anchor}")
    return broken


class Case(unittest.TestCase):
    """Each test has a folder of its own."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, text, name="model.vet"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def check(self, *arguments):
        """The JSON report of `vervet check`, whose result must agree with the exit code."""
        run = vervet("check", "--format", "json", *arguments)
        self.assertIn(run.returncode, EXIT_CODES.values(), run.stderr)
        self.assertTrue(run.stdout, run.stderr)
        report = json.loads(run.stdout)
        self.assertEqual(run.returncode, EXIT_CODES[report["result"]], run.stderr)
        return report

    def assert_report(self, report, expectations):
        """Each expectation is `states=N`, any other key of the report, `PROPERTY=R` or `PROPERTY=R@STEPS`."""
        properties = {entry["name"]: entry for entry in report["properties"]}
        found = []
        for expectation in expectations:
            name, wanted = expectation.split("=")
            if name in properties:
                steps = f"@{len(properties[name]['trace']['steps'])}" if "trace" in properties[name] else ""
                found.append(f"{name}={properties[name]['result']}{steps if '@' in wanted else ''}")
            else:
                found.append(f"{name}={report.get(name)}")
        self.assertEqual(found, list(expectations))

    def assert_table(self, rows, folder):
        """Each row has a file, its defines, the counts of a full search if they are known, and the results."""
        self.assertTrue(rows)
        for row in rows:
            defines = [f"-D{define}" for define in row["defines"].split()]
            counts = [f"{key}={row[key]}" for key in ("states", "transitions") if row[key]]
            with self.subTest(file=row["file"], defines=defines):
                report = self.check(folder / row["file"], "--symmetry", "off", "--reduction", "off", *defines)
                self.assert_report(report, [*counts, *row["results"].split()])
