"""`vervet mutate`. The oracle makes each mutant's edit in the source, and runs `diff` and `check` on that."""
import json
import shutil
from pathlib import Path

from support import EXIT_CODES, ROOT, Case, large, vervet

COUNTER = "var n: 0..3\naction up when n < 3 { n += 1 }\naction reset { n = 0 }\n"
TIGHT = COUNTER + "step adds on up: n == old(n) + 1\nstep clears on reset: n == 0\nreachable top: n == 3\n"
VARIED = """const K = 2
enum Light { Off, Dim, On }
var light: Light
var n: -2..2 = 0
var seen: set of 0..3
var q: list[2] of 0..3
var last: optional 0..3
var flag: bool
def fits(x: int) = x in 0..K and (x != 1 or not flag)
def brighten() { if light < On { light = if flag then On else Dim } }
def spec_only() = n + 1
action turn when n in {-1, 1} or n == 0 { n = if n > 0 then -n else min(n + 1, K - 1); brighten() }
action note(x: 0..3) -> 0..4 when fits(x) and len(q) < K {
  q.push(x); last = x
  if x + 1 in seen | {x} { flag = true }
  seen = {x}
  return count(y >= x for y in q)
}
action drop when not (q == []) {
  var rounds = 0
  while len(q) > 0 { q.remove(0); rounds += 1 }
  for i in 1..rounds { if i == 2 { light = Off } }
  assert rounds <= 2
}
invariant in_range: spec_only() >= 0
invariant notes_fit: all(x <= K for x in q)
invariant can_drop: len(q) > 0 implies enabled(drop)
step counts on note: result >= 1
expect violated invariant dark: light != On
"""
MURPHI = """var n : 0..3; up : boolean; sum : 0..9;
function below(x : 0..3) : boolean; begin return x < 3 end;
startstate begin n := 0; up := true; sum := 0 end;
rule "climb" up & below(n) ==> begin n := n + 1; if n = 3 then up := false end end;
rule "fall" !up & n != 0 ==> begin n := n - 1; up := n = 0 end;
function total(x : 0..3) : 0..9; begin if x = 0 then return 0 end; return x + total(x - 1) end;
rule "add" begin switch n case 1, 2: sum := total(n); else sum := 0 end end;
invariant "sums" sum != 2 & sum < 4;
invariant "turns" n = 3 -> !up;
"""
LISTS = {"survivors": "survived", "killed_mutants": "killed", "equivalent_mutants": "equivalent"}


class Mutate(Case):
    def mutate(self, path, *options):
        run = vervet("mutate", path, "--format=json", *options)
        self.assertTrue(run.stdout, run.stderr)
        report = json.loads(run.stdout)
        self.assertEqual(run.returncode, EXIT_CODES[report["result"]])
        self.assertEqual(report["mutants"],
                         report["killed"] + report["equivalent"] + report["undecided"] + len(report["survivors"]))
        return report

    def status_of_edit(self, spec, original, mutant, caught):
        path = Path(mutant["file"])
        text = path.read_text(encoding="utf-8")
        start = sum(len(line) + 1 for line in text.split("\n")[:mutant["line"] - 1]) + mutant["column"] - 1
        self.assertTrue(text.startswith(mutant["original"], start), mutant)
        path.write_text(text[:start] + mutant["replacement"] + text[start + len(mutant["original"]):], encoding="utf-8")
        try:
            if vervet("diff", original, spec).returncode == 0:
                return "equivalent"
            report = self.check(spec)
            # An action that is never enabled is listed too, but no property has noticed that.
            killers = {entry["name"] for entry in report["properties"] if entry["kind"] != "action"
                       and entry["result"] not in ("incomplete", entry.get("expected", "holds"))}
            caught |= killers
            return "killed" if killers else "survived"
        finally:
            path.write_text(text, encoding="utf-8")

    def assert_agrees_with_edits(self, spec, original):
        report = self.mutate(spec)
        self.assertEqual(report["undecided"], 0)
        caught = set()
        for key, status in LISTS.items():
            for mutant in report[key]:
                with self.subTest(line=mutant["line"], change=mutant["change"]):
                    self.assertEqual(self.status_of_edit(spec, original, mutant, caught), status)
        names = [entry["name"] for entry in self.check(spec)["properties"][2:]]
        self.assertEqual(report["caught_nothing"], [name for name in names if name not in caught])
        return report

    @large
    def test_verdicts_are_those_of_the_edited_source(self):
        report = self.assert_agrees_with_edits(self.write(VARIED), self.write(VARIED, "original.vet"))
        self.assertTrue(all(report[key] for key in LISTS))
        lines = {mutant["line"] for key in LISTS for mutant in report[key]}
        self.assertEqual(lines, {9, 10, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22})

    def test_methods_of_bags_and_channels(self):
        text = """var c: channel[2] of 0..2
            var b: bag[2] of 0..2
            action put { c.send(1) }
            action move when len(b) < 2 and c != [] { b.add(c.receive()) }
            action lose { c.receive() }
            action take when 1 in b { b.remove(1) }
            reachable full: b == {1, 1}
            """
        report = self.assert_agrees_with_edits(self.write(text), self.write(text, "original.vet"))
        changes = {mutant["change"] for key in LISTS for mutant in report[key]}
        self.assertLessEqual({"`c.send(1)` waits, but changes nothing", "`b.add(c.receive())` is dropped"}, changes)

    @large
    def test_imported_models(self):
        shutil.copytree(ROOT / "models", self.folder / "models")
        for name in "commit", "queue":
            spec = self.write(f'import "models/{name}.vet"\n')
            self.assertGreater(self.assert_agrees_with_edits(spec, ROOT / f"models/{name}.vet")["killed"], 3)

    def test_an_edit_changes_every_copy_of_a_file(self):
        copies = 'import "{0}" as a\nimport "{0}" as b\n'
        self.write(COUNTER, "part.vet")
        self.write(COUNTER, "kept.vet")
        spec = self.write(copies.format("part.vet") + "step adds on a.up: a.n == old(a.n) + 1\n"
                          "step clears on b.reset: b.n == 0\nreachable top: a.n == 3\n")
        report = self.assert_agrees_with_edits(spec, self.write(copies.format("kept.vet"), "original.vet"))
        self.assertEqual(report["survivors"], [])

    def test_durations_change_by_one_step_of_time(self):
        text = """var on: bool
            var t: clock
            action start when not on and t <= 3 * UNIT { on = true; t = 0 }
            urgent action ring when on and t >= 2 * UNIT { on = false; t = 0 }
            final late: not on
            step not_early on ring: old(t) >= 2 * UNIT
            """
        for unit in 1, 1000:
            model = f"const UNIT = {unit}\n{text}"
            report = self.mutate(self.write(model))
            statuses = {mutant["change"]: status for key, status in LISTS.items() for mutant in report[key]}
            self.assertEqual(statuses[f"`t >= 2 * UNIT` becomes `t >= ((2 * UNIT) - {unit})`"], "killed")
            self.assertEqual(statuses[f"`t <= 3 * UNIT` becomes `t <= ((3 * UNIT) + {unit})`"], "survived")
            self.assertNotIn("`t = 0` becomes `t = 1`", statuses)

    def test_the_largest_duration_can_be_raised(self):
        text = """var on: bool
            var t: clock
            action start when not on and t <= 3 { on = true }
            final late: true
            ctl time_runs_out: AG(on or EF(not on and not enabled(start)))
            """
        survivors = [mutant["change"] for mutant in self.mutate(self.write(text))["survivors"]]
        self.assertIn("`t <= 3` becomes `t <= 4`", survivors)

    def test_murphi(self):
        report = self.assert_agrees_with_edits(self.write(MURPHI, "m.m"), self.write(MURPHI, "original.m"))
        self.assertGreater(report["mutants"], 15)

    def test_expectations_hold_for_mutants_too(self):
        text = ("var n: 0..3\naction up when n < 3 { n += 1 }\naction never when n > 3 {}\n"
                "expect violated deadlock\nexpect disabled never\n"
                "expect vacuous invariant idle: n > 3 implies false\n")
        report = self.assert_agrees_with_edits(self.write(text), self.write(text, "original.vet"))
        self.assertTrue(report["survivors"] and report["killed"])

    def test_a_def_that_only_tests_would_see_change_is_not_equivalent(self):
        text = COUNTER.replace("action up when n < 3", "def open() = n <= 3\naction up when n < 3 and open()")
        report = self.assert_agrees_with_edits(self.write(text), self.write(text, "original.vet"))
        self.assertIn("`n <= 3` becomes `n < 3`", [mutant["change"] for mutant in report["survivors"]])

    def test_a_mutant_that_reaches_a_bound_is_undecided(self):
        edges = [{"id": "go", "sourceVertexId": "a", "targetVertexId": "b", "guard": "n >= 0", "actions": ["n++;"]},
                 {"id": "back", "sourceVertexId": "b", "targetVertexId": "a", "actions": ["n = 0;"]}]
        report = self.mutate(self.write(json.dumps({"models": [{
            "name": "M", "startElementId": "a", "actions": ["n = 0;"],
            "vertices": [{"id": name, "name": name} for name in "ab"],
            "edges": [{"name": edge["id"], **edge} for edge in edges]}]}), "counter.json"))
        self.assertEqual(report["result"], "incomplete")
        self.assertEqual([(mutant["change"], mutant["reason"]) for mutant in report["undecided_mutants"]],
                         [("`n = 0` is dropped", "n would pass its bound of 10, which --bound raises")])
        self.assertIn("`n++` becomes `n--`", [mutant["change"] for mutant in report["survivors"]])
        self.assertNotIn("errors", [mutant["by"] for mutant in report["killed_mutants"]])

    def test_the_kinds_of_fault(self):
        spec = self.write(COUNTER.replace("n < 3", "n < 3 // why\n and n /* < */ >= 0"))
        report = self.mutate(spec, "--deadlock=off")
        changes = {mutant["change"]: status for key, status in LISTS.items() for mutant in report[key]}
        for change, status in {"`n < 3` becomes `n <= 3`": "killed", "`n < 3` becomes `n >= 3`": "survived",
                               "`n < 3` becomes `n < 2`": "survived", "`n = 0` is dropped": "survived",
                               "the condition `n < 3` is dropped": "killed",
                               "the condition `n /* < */ >= 0` is dropped": "equivalent"}.items():
            self.assertEqual(changes[change], status, change)

    def test_min_score(self):
        loose, tight = self.write(COUNTER), self.write(TIGHT, "tight.vet")
        score = self.mutate(loose)["score"]
        for path, least, result in (loose, score, "holds"), (loose, score + 0.2, "violated"), (tight, 100, "holds"):
            self.assertEqual(self.mutate(path, f"--min-score={least}")["result"], result)
        self.assertEqual(self.mutate(self.write("final done: true"), "--min-score=100")["result"], "vacuous")
        for wrong in "101", "-1", "nan", "most", "":
            self.assertEqual(vervet("mutate", loose, "--min-score", wrong).returncode, 2)

    def test_a_property_behind_another_still_gets_its_due(self):
        spec = self.write(TIGHT + "step again on up: n > old(n)\ninvariant useless: n <= 3\n")
        self.assertEqual(self.mutate(spec)["caught_nothing"], ["useless"])

    def test_a_mutant_that_outgrows_its_budget_is_undecided(self):
        spec = self.write("var n: 0..4_000_000_000\naction up when n < 3 { n += 1 }\naction reset { n = 0 }\n")
        report = self.mutate(spec, "--max-states=1000")
        self.assertEqual(report["result"], "incomplete")
        self.assertEqual([(mutant["change"], mutant["reason"]) for mutant in report["undecided_mutants"]],
                         [("the guard `n < 3` is dropped", "the limit of 1,000 states was reached")])
        for least, result in (report["score"], "holds"), (report["score"] + 1, "incomplete"), (100, "violated"):
            self.assertEqual(self.mutate(spec, "--max-states=1000", f"--min-score={least}")["result"], result)

    def test_a_model_that_fails_is_not_mutated(self):
        report = self.mutate("models/jugs.vet")
        self.assertEqual((report["result"], report["mutants"], report["check"]["result"]), ("violated", 0, "violated"))
        self.assertEqual(self.mutate("models/lock.vet", "--max-states=5")["result"], "incomplete")

    def test_the_report_is_the_same_on_any_number_of_threads(self):
        one, many = (self.mutate("models/commit.vet", f"--threads={threads}") | {"seconds": 0} for threads in (1, 4))
        self.assertEqual(one, many)
