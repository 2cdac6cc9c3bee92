"""Runs the transcripts in the README and docs/.

A `console` block is a transcript: a line after `$ ` is run by the shell, in a copy of models/, specs/ and
docs/examples/, and the lines below it are its output and errors. `…` stands for anything, and timings are ignored.
A `vet` block whose first line is `// NAME.vet` is saved there first. `build` is the build folder.
"""
import os
import re
import shutil
import subprocess

from support import BUILD, ROOT, Case, broken_links, large


def pattern_for(output):
    text = re.escape(output.strip()).replace(re.escape("\n…\n"), r"\n(?:.*\n)?").replace("…", ".*")
    return re.sub(r"\d+\\\.\d+\\ s\b", r"[\\d.]+ s", text)


class Docs(Case):
    @large
    def test_transcripts(self):
        commands = 0
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
            folder = self.folder / page.stem
            for name in ("models", "specs", "docs/examples"):
                shutil.copytree(ROOT / name, folder / name)
            (folder / "build").mkdir()
            (folder / "build" / "release").symlink_to(BUILD)
            for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S):
                if named := re.match(r"(?://|--) (\S+\.(?:vet|m))\n", block):
                    (folder / named[1]).write_text(block, encoding="utf-8")
                for entry in re.split(r"^\$ ", block, flags=re.M)[1:] if language == "console" else []:
                    command, _, output = entry.partition("\n")
                    commands += 1
                    with self.subTest(page=page.name, command=command):
                        self.run_command(command, output, folder)
        self.assertGreater(commands, 0)

    def run_command(self, command, output, folder):
        environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}", "XDG_STATE_HOME": str(folder / "state")}
        run = subprocess.run(command, shell=True, cwd=folder, env=environment, check=False, timeout=300,
                             encoding="utf-8", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        progress = r"^(.*: [\d,]+ (?:state|step)s?, depth [\d,]+, \d+ s|mutating: [\d,]+ of [\d,]+ mutants?)\n"
        shown = re.sub(progress, "", run.stdout, flags=re.M)
        if not re.fullmatch(pattern_for(output), shown.strip(), re.S):
            self.assertEqual(shown.strip(), output.strip())

    def test_links(self):
        self.assertEqual(broken_links(ROOT), [])
