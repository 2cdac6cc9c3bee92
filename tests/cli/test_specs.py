"""The project's own models, with their faults put back."""
from support import Case


class Specs(Case):
    def test_the_borrow_fault_is_found_both_ways(self):
        report = self.check("specs/microwave.vet", "-D", "BORROW_BUG=true")
        trace = next(entry["trace"] for entry in report["properties"] if entry["name"] == "tick_takes_one_second")
        self.assertEqual([(step["action"], *step["args"].values()) for step in trace["steps"]],
                         [("press", 1), ("press", 0), ("press", 0), ("press", 0), ("start",), ("tick",)])
        self.assert_report(self.check("specs/countdown.vet", "-D", "BORROW_BUG=true", "-D", "WATCH=3"),
                           ["states=40000", "shows_the_rest=violated@1", "cooks_until_zero=violated@1"])

    def test_left_handed_philosophers_deadlock(self):
        self.assert_report(self.check("specs/philosophers.vet", "-D", "ALL_LEFT_HANDED=true"),
                           ["deadlock=violated@8", "nobody_starves=violated", "table_can_be_cleared=violated"])
