"""The archive, the wheel, `pip install` from git, and the GitHub Action. Nothing here builds the program again."""
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, ROOT, SANITIZED, VERVET, Case, broken_links, vervet

PYTHON = "/usr/bin/python3"
PIP = (PYTHON, "-m", "pip", "--isolated", "--disable-pip-version-check", "install", "--no-index", "--no-cache-dir")
GOOD = "var on: bool\naction flip { on = not on }\n"
BAD = GOOD + "invariant dark: not on\n"
FLIP = """import json, sys
for line in sys.stdin:
    on = json.loads(line)["op"] == "step" and not on and sys.argv[1] != "stuck"
    print(json.dumps({"state": {"on": on}}), flush=True)
"""


def setUpModule():
    global PACKAGES, ARCHIVE
    if SANITIZED:
        raise unittest.SkipTest("a sanitized program cannot be static")
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    PACKAGES = Path(folder.name)
    subprocess.run([PYTHON, "-B", ROOT / "packaging/distributions.py", BUILD, PACKAGES], check=True,
                   stdout=subprocess.DEVNULL)
    [ARCHIVE] = PACKAGES.glob("*.tar.gz")


class User(Case):
    def do(self, *command, exit_code=0, **environment):
        environment = {"PATH": "/usr/sbin:/usr/bin:/bin", "XDG_STATE_HOME": str(self.folder), **environment}
        run = subprocess.run(list(map(str, command)), cwd=self.folder, env=environment, check=False, timeout=300,
                             encoding="utf-8", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(run.returncode, exit_code, run.stdout[-4000:])
        return run.stdout


class Archive(User):
    def test_the_program_runs_in_an_empty_root(self):
        chroot = ("chroot",) if os.geteuid() == 0 else ("unshare", "--map-root-user", "chroot")
        if os.geteuid() != 0 and subprocess.run([*chroot[:2], "true"], check=False).returncode != 0:
            self.skipTest("this user cannot change the root")
        self.do("tar", "-xf", ARCHIVE, "--strip-components=1")
        run = (*chroot, ".", "/bin/vervet")
        self.assertIn("holds: 49,997 states", self.do(*run, "check", "share/doc/vervet/specs/microwave.vet"))
        shutil.copy(ROOT / "tests/faults/drawings/latin1.graphml", self.folder)
        self.assertIn("2 of 2 edges", self.do(*run, "walk", "latin1.graphml"))
        self.assertIn("GNU Lesser", (self.folder / "share/doc/vervet/NOTICES").read_text(errors="replace"))

    def test_the_manual_links_only_to_what_the_archive_has(self):
        self.do("tar", "-xf", ARCHIVE, "--strip-components=1", "--wildcards", "*/share")
        manual = self.folder / "share/doc/vervet"
        self.assertEqual(broken_links(manual), [])
        self.assertTrue((manual / "editors/vscode/package.json").exists())


class Pip(User):
    def test_the_wheel_brings_the_program_and_the_plugin(self):
        self.do(PYTHON, "-m", "venv", "--without-pip", "--system-site-packages", "venv")
        self.do("venv/bin/python", *PIP[1:], *PACKAGES.glob("*.whl"))
        self.assertEqual(self.do("venv/bin/vervet", "--version"), vervet("--version").stdout)
        for name in ("stock.vet", "test_stock.py"):
            shutil.copy(ROOT / "docs/examples" / name, self.folder)
        self.assertIn("1 passed", self.do("venv/bin/python", "-m", "pytest", "test_stock.py", "-k", "cover"))

    def test_a_git_url_takes_a_given_program_or_says_why_it_cannot_build_one(self):
        repository = self.folder / "repository"
        for name in ("packaging", "python"):
            shutil.copytree(ROOT / name, repository / name)
        for name in ("CMakeLists.txt", "LICENSE", "pyproject.toml"):
            shutil.copy(ROOT / name, repository)
        git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
        for command in ("init",), ("add", "."), ("commit", "--message=Too little to build"):
            self.do(*git, *command)
        install = (*PIP, "--target", "site", f"git+{repository.as_uri()}")
        self.assertIn("or set VERVET_PROGRAM", self.do(*install, exit_code=1))
        self.do(*install, VERVET_PROGRAM=str(VERVET.resolve()))
        found = self.do(PYTHON, "-c", "import vervet.runner; print(vervet.runner.find_program())", PYTHONPATH="site")
        self.assertEqual(self.do(found.strip(), "--version"), vervet("--version").stdout)


class Action(User):
    def gate(self, exit_code, **inputs):
        """Runs the step of action.yml as a runner would, against releases in a folder."""
        action = (ROOT / "action.yml").read_text()
        self.assertEqual(action.count("inputs."), len(re.findall(r"INPUT_\w+: \${{ inputs\.\w+ }}", action)))
        inputs = {**dict(re.findall(r'^  (\w+):\n.*\n    default: "?(.*?)"?$', action, re.M)), **inputs}
        environment = {name: inputs[key] for name, key in re.findall(r"(\w+): \${{ inputs\.(\w+) }}", action)}
        for name in ("GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
            environment[name] = str(self.write("", name))
        output = self.do("bash", "-ec", re.search(r"run: (.*)", action)[1], exit_code=exit_code, **environment,
                         GITHUB_ACTION_PATH=str(ROOT), GITHUB_SERVER_URL=self.folder.as_uri(),
                         ACTION_REPOSITORY="owner/vervet", RUNNER_TEMP=str(self.folder))
        self.assertEqual(self.read("GITHUB_OUTPUT"), f"exit-code={exit_code}\n")
        self.assertRegex(output, r"(?s)^::stop-commands::(\w{32})\n.*::\1::\n$")
        return output

    def read(self, name):
        return (self.folder / name).read_text()

    def test_it_downloads_its_release_and_checks_the_sum(self):
        self.write(GOOD, "specs/good.vet")
        self.assertIn("cannot download", self.gate(2))
        release = f"owner/vervet/releases/download/v{vervet('--version').stdout.split()[1]}"
        self.write(f"{'0' * 64}  {ARCHIVE.name}\n", f"{release}/SHA256SUMS")
        (self.folder / release / ARCHIVE.name).symlink_to(ARCHIVE)
        self.assertIn("does not have its checksum", self.gate(2))
        self.write(f"{hashlib.sha256(ARCHIVE.read_bytes()).hexdigest()}  {ARCHIVE.name}\n", f"{release}/SHA256SUMS")
        self.gate(0)
        self.assertIn("good.vet", self.read("GITHUB_STEP_SUMMARY"))
        self.assertTrue(Path(self.read("GITHUB_PATH").strip(), "vervet").exists())

    def test_a_failure_hides_no_later_command_and_inputs_stay_text(self):
        name = "a $(touch ran) `touch ran`; * é.vet"
        self.write(BAD, name)
        self.write(FLIP, "flip.py")
        tests = f"'{name}' -- python3 flip.py stuck\n\n\"{name}\" -- python3 flip.py $(touch ran)\n"
        self.gate(1, archive=str(ARCHIVE), check=f"'{name}'", test=tests, reports="-my reports")
        reports = [self.read(f"-my reports/{report}.xml") for report in ("check", "test-1", "test-2")]
        self.assertEqual(["<failure" in report for report in reports], [True, True, False])
        self.assertFalse((self.folder / "ran").exists())

    def test_nothing_to_check_is_no_pass(self):
        self.assertIn("both empty", self.gate(2, check=" \n"))
        self.assertIn("quote is not closed", self.gate(2, archive=str(ARCHIVE), check="'specs"))


@unittest.skipUnless(shutil.which("actionlint"), "actionlint is not installed")
class Workflows(Case):
    def test_the_release_and_the_manual_are_valid(self):
        shutil.copytree(ROOT / ".github", self.folder / ".github")
        shutil.copy(ROOT / "action.yml", self.folder)
        (self.folder / ".git").mkdir()
        manual = re.search(r"### GitHub Actions.*?```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)[1]
        # Only for a local action does actionlint know the inputs.
        local, count = re.subn(r"OWNER/vervet@\S+", "./", manual)
        self.assertEqual(count, 1)
        self.write(local, ".github/workflows/specs.yml")
        run = subprocess.run(["actionlint"], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
