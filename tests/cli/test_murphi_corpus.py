"""Public Murphi models, against the answers of Rumur and CMurphi. The benchmark runs the large ones."""
import csv

from support import SHARED, Case, affordable, needs_shared, vervet


@needs_shared
class Corpus(Case):
    def test_small_models(self):
        with open(SHARED / "murphi" / "manifest.tsv", encoding="utf-8") as manifest:
            rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["size"] == "small"]
        self.assertGreater(len(rows), 150)
        for row in affordable(rows):
            with self.subTest(model=row["file"]):
                self.compare(SHARED / "murphi" / row["file"], row)

    def compare(self, path, row):
        if row["expect"] == "reject":
            run = vervet("check", path)
            self.assertEqual(run.returncode, 2)
            self.assertRegex(run.stderr, r"\.m:\d+:\d+: error: ")
            return
        report = self.check(path, "--symmetry", "off", "--reduction", "off", "--fail-fast",
                            "--deadlock", row["deadlock"], "--threads", 1)
        if row["expect"] == "pass":
            self.assert_report(report, ["result=holds", f"states={row['states']}", f"transitions={row['rules_fired']}"])
            return
        self.assertEqual(report["result"], "violated")
        if row["trace_steps"]:
            lengths = [len(entry["trace"]["steps"]) for entry in report["properties"] if entry["result"] == "violated"]
            self.assertEqual(min(lengths), int(row["trace_steps"]))
