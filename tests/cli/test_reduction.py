"""Partial-order reduction: the same verdicts as the full search. VERVET_RANDOM_MODELS=N tries more random models."""
import json
import os

from random_concurrent import VetGenerator
from random_murphi import Generator
from support import SANITIZED, SHARED, Case, large, needs_shared, read_table, vervet


def verdicts(report):
    return {"never_enabled": report["never_enabled"],
            **{entry["name"]: entry["result"] for entry in report["properties"]}}


class Comparison(Case):
    def reports(self, paths, *options):
        run = vervet("check", "--format", "json", *options, *paths, timeout=3000)
        self.assertIn(run.returncode, (0, 1, 3, 4), run.stderr)
        return json.loads(run.stdout)["files"]

    def compare(self, paths, *options):
        """Returns how many of the models had fewer states after the reduction."""
        smaller = 0
        both = [self.reports(paths, "--threads", 1, "--reduction", mode, *options) for mode in ("off", "on")]
        self.assertEqual([len(reports) for reports in both], [len(paths)] * 2)
        for full, reduced in zip(*both):
            with self.subTest(model=full["file"]):
                self.assertEqual(verdicts(reduced), verdicts(full))
                self.assertLessEqual(reduced["states"], full["states"])
                smaller += reduced["states"] < full["states"]
        return smaller


class RandomModels(Comparison):
    def seeds(self, usual):
        first = int(os.environ.get("VERVET_FIRST_SEED", 0))
        return range(first, first + int(os.environ.get("VERVET_RANDOM_MODELS", usual // 5 if SANITIZED else usual)))

    def test_concurrent_models(self):
        paths = [self.write(VetGenerator(seed).model(), f"{seed}.vet") for seed in self.seeds(120)]
        self.assertGreater(self.compare(paths), len(paths) // 2)

    def test_depth_first(self):
        paths = [self.write(VetGenerator(f"depth {seed}").model(), f"{seed}.vet") for seed in self.seeds(20)]
        self.assertGreater(self.compare(paths, "--search", "dfs"), 0)

    def test_murphi_models(self):
        self.compare([self.write(Generator(seed).model(), f"{seed}.m") for seed in self.seeds(10)])


@needs_shared
@large
class Corpus(Comparison):
    def test_small_models(self):
        rows = read_table(SHARED / "murphi" / "manifest.tsv")
        paths = [SHARED / "murphi" / row["file"] for row in rows if row["size"] == "small" and row["expect"] == "pass"]
        self.assertGreater(self.compare(paths), 0)
