"""Seeded random Murphi models against Rumur. VERVET_RANDOM_MODELS=N tries more of them."""
import os
import re
import subprocess

from random_murphi import Generator
from support import Case

CLANG = os.environ.get("CLANG", "clang-19")


class AgainstRumur(Case):
    def ask_rumur(self, path):
        source, verifier = self.folder / "verifier.c", self.folder / "verifier"
        subprocess.run(["rumur", "--quiet", "--threads", "1", "--symmetry-reduction", "off", "--value-type", "int32_t",
                        "--deadlock-detection", "off", "--colour", "off", "--output", source, path], check=True)
        subprocess.run([CLANG, "-O0", "-w", "-mcx16", source, "-o", verifier, "-lpthread"], check=True)
        return subprocess.run([verifier], capture_output=True, encoding="utf-8", check=False)

    def test_random_models(self):
        verdicts = set()
        for seed in range(int(os.environ.get("VERVET_RANDOM_MODELS", 9))):
            with self.subTest(seed=seed):
                path = self.write(Generator(seed).model(), "model.m")
                theirs = self.ask_rumur(path)
                ours = self.check(path, "--symmetry", "off", "--deadlock", "off")
                verdicts.add(ours["result"])
                if theirs.returncode == 0:
                    states, fired = re.search(r"(\d+) states, (\d+) rules fired", theirs.stdout).groups()
                    self.assert_report(ours, ["result=holds", f"states={states}", f"transitions={fired}"])
                else:
                    self.assertEqual(ours["result"], "violated", theirs.stdout)
                    shortest = min(len(entry["trace"]["steps"]) for entry in ours["properties"] if "trace" in entry)
                    self.assertEqual(shortest, len(re.findall(r"^Rule .* fired\.$", theirs.stdout, re.MULTILINE)))
        self.assertEqual(verdicts, {"holds", "violated"})
