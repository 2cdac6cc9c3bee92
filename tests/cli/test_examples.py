"""The reference examples, against their published results."""
from support import SHARED, Case, needs_shared, read_table


@needs_shared
class Examples(Case):
    def test_expected_results(self):
        self.assert_table(read_table(SHARED / "examples" / "expected.tsv"), SHARED / "examples")
