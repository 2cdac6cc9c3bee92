"""The reference examples, against their published results."""
import csv

from support import SHARED, Case, needs_shared


@needs_shared
class Examples(Case):
    def test_expected_results(self):
        with open(SHARED / "examples" / "expected.tsv", encoding="utf-8") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        self.assertTrue(rows)
        for row in rows:
            defines = [f"-D{define}" for define in row["defines"].split()]
            expectations = [f"states={row['states']}", f"transitions={row['transitions']}", *row["results"].split()]
            with self.subTest(file=row["file"], defines=defines):
                report = self.check(SHARED / "examples" / row["file"], "--symmetry", "off", *defines)
                self.assert_report(report, expectations)
