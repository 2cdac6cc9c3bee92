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

    def test_the_small_configurations_still_show_the_faults(self):
        for spec, fault, broken in [("raft", "DOUBLE_VOTE_BUG", "one_leader_a_term"),
                                    ("raft", "STALE_LOG_BUG", "commits_agree"),
                                    ("treiber_stack", "ABA_BUG", "no_free_node_is_stacked"),
                                    ("connection", "LOSSY", "never_half_open"),
                                    ("cache", "EVICT_BUG", "is_a_map"),
                                    ("crossing", "BEEPER_BUG", "time")]:
            with self.subTest(fault):
                self.assert_report(self.check(f"specs/{spec}.vet", f"-D{fault}=true", "--property", broken),
                                   [f"{broken}=violated"])
