"""What users see of the reduction: its counts, its traces, and which loops it accepts and names."""
import csv
import json
import re

from support import ROOT, SHARED, Case, needs_shared, vervet

MACHINE = """type P = symmetric(3)
var a: array[P] of 0..2
var s: set of P
var owner: optional P
var queue: list[3] of P
var n: -9..9
var flag: bool
def bump(q: P) { n = (n + a[q]) % 3 }
def emptied() -> set of P { let was = s; s = {}; return was }
def zero(q: P) { a[q] = 0 }
action set(p: P, v: 0..2) { a[p] = v }
action add(p: P) { s |= {p} }
"""
ORDER_FREE = [
    "for q in P { a[q] = 0 }",
    "for q in s { zero(q) }",
    "for q in P { if q != p { a[q] = a[p] } }",
    "for q in P { if q in s and a[q] == 0 { s -= {q} } }",
    "for q in P { if a[q] == 1 { flag = true } }",
    "n = 0; for q in P { n += a[q] }",
    "var t = 0; for q in P { t += a[q] - 1 }; n = t",
    "n = sum(count(a[q] < a[r] for r in P) - 1 for q in P)",
    "n = 0; for x in a { if x > n { n = x } }",
    "var t = 0; for q in P { t = a[q]; a[q] = 2 - t }",
    "flag = false; for q in P { if a[q] == 2 { flag = true; break } }",
    "for q in P { for r in s { if a[q] > a[r] { return } } }; flag = true",
    "for q in P { if q == p { owner = q } }",
    "a = [a[p] for q in P]",
    "a = [1, 1, 1]",
    "queue = [p, p]; for q in queue { owner = q }",
]
ORDER_BOUND = {
    "for q in s { owner = q }": "assign 'owner', and the last one wins",
    "for q in P { a[q] = a[p] / 2 }": "assigns 'a', which another round uses",
    "for q in P { bump(q) }": "assigns 'n'",
    "n = 9; for q in P { if q == p { n -= 1 } else if q in s { n += a[q] % 2 } }": "assigns 'n'",
    "var t = 0; for q in P { let was = t; t = a[q]; a[q] = was }": "assigns 't'",
    "var t = 0; for q in P { t = a[q] }; n = t": "assign 't'",
    "for q in P { if a[q] == 1 { owner = q; break } }": "ends at the first of several",
    "for q in P { a[q] = 0; if q in s { break } }": "may end early",
    "queue = [q for q in s]": "builds a list",
    "flag = any(2 / a[q] == 1 for q in s)": "is an error for some value",
    "n = sum((a[q] - 1) * 9_000_000_000_000_000_000 for q in P) % 2": "may overflow",
    "for q in emptied() { if a[q] == 1 { break } }": "what it runs over assigns state",
    "flag = any(a[q] == 1 for i in 0..1 if len(emptied()) > i for q in P)": "this loop assigns state",
    "a = [0, 1, 0]": "singles out",
    "a = [a[p], 0, 0]": "an element of its own",
}


class Symmetry(Case):
    def test_two_phase_commit(self):
        self.assert_report(self.check("models/commit.vet", "-DN=5"), ["symmetry=True", "states=314", "result=holds"])
        self.assert_report(self.check("models/commit.vet", "-DN=12"), ["symmetry=True", "result=holds"])
        self.assert_report(self.check("models/commit.vet", "-DN=5", "--symmetry", "off"),
                           ["symmetry=False", "states=8832"])

    def test_known_counts_of_orbits(self):
        """Sequences A000273, A001372 and A000612 (doubled) of the OEIS, and binary matrices up to rows and columns."""
        for text, orbits in {
            "var e: array[P] of set of P\naction add(p: P, q: P) when p != q { e[p] |= {q} }": 218,
            "var f: array[P] of P = [p for p in P]\naction aim(p: P, q: P) { f[p] = q }": 19,
            "var family: set of set of P\naction add(s: set of P) { family |= {s} }": 3984,
            "type Q = symmetric(4)\nvar m: array[P] of set of Q\naction add(p: P, q: Q) { m[p] |= {q} }": 317,
        }.items():
            with self.subTest(model=text):
                self.assert_report(self.check(self.write("type P = symmetric(4)\n" + text)), [f"states={orbits}"])

    def run_statement(self, statement):
        model = self.write(MACHINE + f"action test(p: P) {{ {statement} }}\n")
        run = vervet("check", model, "--format", "json")
        full = self.check(model, "--symmetry", "off")
        reduced = json.loads(run.stdout)
        self.assertEqual(reduced["result"], full["result"])
        return reduced, full, run.stderr

    def test_loops_whose_order_does_not_matter(self):
        for statement in ORDER_FREE:
            with self.subTest(statement=statement):
                reduced, full, warning = self.run_statement(statement)
                self.assertEqual(warning, "")
                self.assertLess(reduced["states"], full["states"])

    def test_code_whose_order_matters_is_named(self):
        line = MACHINE.count("\n") + 1
        for statement, reason in ORDER_BOUND.items():
            with self.subTest(statement=statement):
                reduced, full, warning = self.run_statement(statement)
                self.assertRegex(warning, rf"model.vet:{line}:\d+: warning: .* symmetry of 'P': .*{re.escape(reason)}")
                self.assertEqual((reduced["symmetry"], reduced["states"]), (False, full["states"]))

    def test_a_trace_is_a_real_run(self):
        model = self.write("""type P = symmetric(6)
            var level: array[P] of 0..6
            action climb(p: P) when level[p] < 6 { level[p] += 1 }
            invariant some_tie: any(p != q and level[p] == level[q] for p in P for q in P)""")
        traces = [self.check(model, "--threads", threads)["properties"][-1]["trace"] for threads in (1, 4)]
        self.assertEqual(traces[0], traces[1])
        levels = traces[0]["start"]["state"]["level"]
        for step in traces[0]["steps"]:
            levels[step["args"]["p"]] += 1
            self.assertEqual(step["state"]["level"], levels)
        self.assertEqual(sorted(levels), list(range(6)))

    def test_a_search_that_starts_again_shows_each_violation_once(self):
        model = self.write(MACHINE + "action last when len(s) == 3 { for q in s { owner = q } }\n"
                           "invariant empty: len(s) == 0\n")
        run = vervet("check", model)
        self.assertIn("without the symmetry", run.stderr)
        self.assertEqual(run.stdout.count("len(s) is 1"), 1)

    def test_walks_use_the_full_graph(self):
        run = vervet("walk", ROOT / "models" / "commit.vet", "--format", "json")
        self.assertEqual(json.loads(run.stdout)["covered"], 288)


@needs_shared
class Corpus(Case):
    def rows(self):
        with open(SHARED / "murphi" / "manifest.tsv", encoding="utf-8") as manifest:
            return list(csv.DictReader(manifest, delimiter="\t"))

    def test_counts_of_orbits(self):
        rows = [row for row in self.rows() if row["states_symmetric"]]
        self.assertGreater(len(rows), 15)
        for row in rows:
            path = SHARED / "murphi" / row["file"]
            with self.subTest(model=row["file"]):
                options = ["--deadlock", row["deadlock"]]
                if path.name == "locking-3.m":
                    # One invariant numbers the processes in a loop. The peers reduce it all the same.
                    self.assert_report(self.check(path), ["symmetry=False", f"states={row['states']}"])
                    options = ["--property", "errors"]
                self.assert_report(self.check(path, *options), ["result=holds", f"states={row['states_symmetric']}"])

    def test_counterexamples_are_as_short(self):
        rows = [row for row in self.rows() if row["file"].startswith("real/") and row["trace_steps"]]
        rows = [row for row in rows if "scalarset" in (SHARED / "murphi" / row["file"]).read_text("latin-1").lower()]
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(model=row["file"]):
                report = self.check(SHARED / "murphi" / row["file"], "--fail-fast", "--deadlock", row["deadlock"])
                lengths = [len(entry["trace"]["steps"]) for entry in report["properties"] if "trace" in entry]
                self.assertEqual((report["symmetry"], min(lengths)), (True, int(row["trace_steps"])))
