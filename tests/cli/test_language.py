"""Whole models with messages, processes, time and parts. The answers come from twins that use none of these."""
from support import ROOT, SANITIZED, Case, read_table

LARGEST_UNDER_SANITIZERS = 30_000


class Language(Case):
    def test_expected_results(self):
        rows = read_table(ROOT / "tests" / "language" / "expected.tsv")
        self.assert_table([row for row in rows if not SANITIZED or int(row["states"] or 0) < LARGEST_UNDER_SANITIZERS],
                          ROOT)
