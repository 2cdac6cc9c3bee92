"""`vervet walk`: its formats, seeds, limits and refusals."""
import json
import os
import re
import signal
import subprocess
import time

from support import ROOT, VERVET, vervet
from walking import WalkCase

DRAWN = "tests/samples/drawn.vet"
WIDE = "var x: 0..4095\nvar y: 0..4095\naction a { x = (x + 1) % 4096 }\naction b { y = (x + y) % 4096 }"
FIXTURE = """
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <string>
inline bool fault(const char* name) { return std::string(std::getenv("FAULT")) == name; }
struct Fixture {
  std::map<std::string, std::optional<std::string>> notes;
  std::set<long long> ids;
  void reset() { notes = {CODES}; }
  void write(const std::string& code, const std::string& note) { notes[code] = note.substr(fault("state")); }
  long long delete_(long long id) { ids.insert(id); return id + fault("result"); }
  template <class State>
  void observe(State& state) {
    if (fault("blind")) return;
    if (fault("skips one") || fault("skips all")) state["notes"].skip();
    else if (!fault("forgets")) state["notes"] = notes;
    if (fault("skips all")) state["ids"].skip();
    else state[fault("name") ? "idz" : "ids"] = ids;
  }
};
"""


class Walk(WalkCase):
    def test_a_stored_suite_is_written_again_byte_for_byte(self):
        run = vervet("walk", DRAWN, "--cover", "pairwise", "--seed", 7, "--format", "json")
        self.assertEqual(run.stdout, (ROOT / "tests/samples/drawn_walks.json").read_text(encoding="utf-8"))

    def test_the_seed_changes_the_values_and_not_the_plan(self):
        reports = [self.walk(DRAWN) for _ in range(2)]
        self.assertNotEqual(reports[0]["walks"], reports[1]["walks"])
        plans = [[[step["action"] for step in walk["steps"]] for walk in report["walks"]] for report in reports]
        self.assertEqual(plans[0], plans[1])
        self.assertEqual(self.walk(DRAWN, "--seed", reports[0]["seed"]), reports[0])

    def test_every_format_tells_the_seed(self):
        for form in ("text", "markdown", "doctest", "summary"):
            self.assertIn("seed 4711", vervet("walk", DRAWN, "--seed", 4711, "--format", form).stdout)

    def test_text_leaves_no_step_out(self):
        run = vervet("walk", "models/jugs.vet", "--cover", "pairs")
        self.assertEqual(len(re.findall(r"^ *\d+  (?:fill|empty|pour)", run.stdout, re.M)), 1284)

    def test_the_checklist_keeps_text_out_of_markdown(self):
        model = self.write('type T = symmetric(1) as text("`", 2..2)\nvar t: optional T\naction put(v: T) { t = v }')
        run = vervet("walk", model, "--format", "markdown")
        self.assertIn('- [ ] Step 1: ``` put("``") ```. Expect ``` t = "``" ```\n', run.stdout)

    def test_doctest_passes_the_right_code_and_fails_the_wrong(self):
        options = [DRAWN, "--cover", "transitions", "--seed", 3]
        vervet("walk", *options, "--format", "doctest", "-o", self.folder / "walks.cpp")
        compiler = [os.environ.get("CXX", "c++"), "-std=c++17", self.folder / "walks.cpp"]
        vervet("walk", *options, "--format", "fixture", "-o", self.folder / "fixture.hpp")
        subprocess.run([*compiler, "-fsyntax-only"], check=True)
        codes = self.walk(*options)["walks"][0]["start"]["state"]["notes"]
        self.write(FIXTURE.replace("CODES", ", ".join(f'{{"{code}", {{}}}}' for code in codes)), "fixture.hpp")
        program = self.folder / "walks"
        subprocess.run([*compiler, "-Wall", "-Werror", "-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN", "-o", program],
                       check=True)
        passing = ("none", "skips one", "skips all")  # the results are still compared
        for fault in (*passing, "state", "result", "blind", "name", "forgets"):
            run = subprocess.run([program], env={"FAULT": fault}, capture_output=True, check=False)
            self.assertEqual(run.returncode, fault not in passing, fault)
            if fault in ("state", "result"):
                last = int(re.search(rb"step (\d+): ", run.stdout)[1])
                trace = re.search(rb"the trace:((?:\n  \d+  .*)+)", run.stdout)[1]
                self.assertEqual([int(line.split()[0]) for line in trace.splitlines()[1:]], list(range(last + 1)))
                self.assertRegex(trace, rb"\n  0  start.*  notes = ")

    def test_doctest_fails_a_fixture_that_compares_nothing_that_changes(self):
        model = self.write("var on: bool\nvar size: 0..1\naction flip -> bool { on = not on; return true }")
        vervet("walk", model, "--format", "doctest", "-o", self.folder / "walks.cpp")
        self.write("""struct Fixture {
          void reset() {}
          bool flip() { return true; }
          template <class State> void observe(State& state) { state["on"].skip(); state["size"] = 0; }
        };""", "fixture.hpp")
        subprocess.run([os.environ.get("CXX", "c++"), "-std=c++17", "-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN",
                        "walks.cpp"], cwd=self.folder, check=True)
        run = subprocess.run([self.folder / "a.out"], capture_output=True, check=False)
        self.assertEqual(run.returncode, 1)
        self.assertIn(b"vacuous", run.stdout)

    def test_doctest_fails_a_suite_with_no_walk(self):
        run = vervet("walk", self.write("var on: bool\naction flip { on = not on }"), "--cover", "pairwise", "--format",
                     "doctest")
        self.assertEqual(run.returncode, 4)
        self.assertRegex(run.stdout, r'TEST_CASE\(.*\) { FAIL\("vacuous')

    def test_goals_past_the_length_limit_are_named(self):
        model = self.write("var x: 0..3\naction up when x < 3 { x += 1 }")
        for cover, goal in (("states", "x = 3"), ("transitions", "up from x = 2"), ("pairs", "up then up from x = 1")):
            report = self.walk(model, "--max-length", 2, "--cover", cover)
            self.assertEqual(report["result"], "incomplete")
            self.assertEqual(report["uncovered"],
                             [{"goal": goal, "reason": "it needs a walk of 3 steps, and --max-length is 2"}])

    def test_an_action_that_is_never_enabled_is_listed(self):
        report = self.walk(self.write("var x: bool\naction a {}\naction b when x {}"), "--cover", "actions")
        self.assertEqual((report["result"], report["goals"]), ("incomplete", 2))
        self.assertEqual([entry["goal"] for entry in report["impossible"]], ["b"])

    def test_no_initial_state_is_vacuous(self):
        self.assertEqual(self.walk(self.write("init when false {}\naction a {}"))["result"], "vacuous")

    def test_history_and_properties_play_no_part(self):
        model = self.write("var x: bool\nvar seen: bool\naction a { x = not x }\n"
                           "after a { seen = true }\ninvariant no: false")
        report = self.walk(model)
        self.assertEqual((report["result"], report["goals"], report["walks"][0]["start"]["state"]),
                         ("holds", 2, {"x": False}))

    def test_a_model_with_an_error_gets_that_and_the_old_suite_stays(self):
        model = self.write("var x: 0..2\naction up { x += 1 }")
        report = self.walk(model)
        self.assertNotIn("walks", report)
        self.assertEqual(["error" in step for step in report["properties"][0]["trace"]["steps"]], [False, False, True])
        old = self.write("old", "suite.md")
        run = vervet("walk", model, "--format", "markdown", "-o", old)
        self.assertEqual((run.returncode, old.read_text()), (1, "old"))
        self.assertIn("model.vet:2", run.stdout)

    def test_limits_leave_it_incomplete(self):
        model = self.write(WIDE)
        for option, value, reason in (("--max-states", 100, "100 states"), ("--timeout", 0.05, "time limit"),
                                      ("--max-memory", "100M", "memory limit")):
            report = self.walk(model, option, value)
            self.assertEqual(report["result"], "incomplete")
            self.assertIn(reason, report["not_finished"])

    def test_an_interrupt_while_writing(self):
        with subprocess.Popen([VERVET, "walk", "models/microwave.vet", "--cover", "transitions"], cwd=ROOT,
                              stdout=subprocess.PIPE, encoding="utf-8") as process:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            time.sleep(0.2)
            self.assertIn("incomplete: interrupted", process.stdout.read()[-200:])
        self.assertEqual(process.returncode, 3)

    def test_a_full_disk(self):
        run = vervet("walk", "models/lock.vet", "-o", "/dev/full")
        self.assertEqual(run.returncode, 2)
        self.assertIn("No space left", run.stderr)

    def test_refusals(self):
        lock = "models/lock.vet"
        self.assert_refused([lock, "--cover", "actions", "--view", "owner"], "do not work together")
        self.assert_refused([lock, "--view", "ownr"], "did you mean 'owner'")
        self.assert_refused([lock, "--view", "phase[owner]"], "the view is an error", "owner = none")
        self.assert_refused([lock, "--max-length", 0], "--max-length takes")
        for option in (["--cover", "vertices"], ["--format", "altwalker"], ["--bound", 3]):
            self.assert_refused([lock, *option], "is for GraphWalker drawings")

    def test_drawn_values_keep_to_their_types(self):
        for step in json.loads(vervet("walk", DRAWN, "--format", "json").stdout)["walks"][0]["steps"]:
            self.assertRegex(" ".join(step["state"]["notes"]), r"^[A-Z]{1,10} [A-Z]{1,10}$")
            self.assertIn(len(step["args"].get("note", "12345")), range(5, 41))
            self.assertEqual(step.get("returns"), step["args"].get("id"))
