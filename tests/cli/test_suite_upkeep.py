"""What makes a suite easy to live with: --keep, a budget for tests, and the reports on walks and requirements."""
import json
import random
import xml.etree.ElementTree as XML

from driving import COUNTER, COUNTING, DrivingCase, calls
from support import ROOT, vervet
from test_spontaneous import JOBS, WORKER, WORKING
from walking import WalkCase

DOOR = """
var open: bool
var locked: bool
@requirement("R-open")
action push when not locked and not open { open = true }
action shut when open { open = false }
action lock when not open {
  if locked {
    @requirement("R|twice")
    locked = true
  }
  locked = true
}
@requirement("R-open")
@requirement("R-safe")
invariant safe: not (open and locked)
@requirement("R-story")
scenario in_and_out {
  push
  shut
}
"""
DOOR_PROGRAM = """
if op == "reset": is_open = locked = False
if action in ("push", "shut"): is_open = action == "push"
if action == "lock": locked = not (locked and FAULTY)
reply["state"] = {"open": is_open, "locked": locked}
"""


def source(edges):
    """`edges` has a source and a target under the name of each action."""
    actions = [f"action {name} when at == {a} {{ at = {b} }}" for name, (a, b) in edges.items()]
    return "\n".join(["var at: 0..7", *actions])


def is_run(walk, edges):
    at = 0
    for name in walk:
        if name not in edges or edges[name][0] != at:
            return False
        at = edges[name][1]
    return True


class Keep(WalkCase):
    def save(self, report):
        return self.write(json.dumps(report), "suite.json")

    def test_random_changes_keep_every_walk_that_is_still_a_run_and_add_only_what_is_missing(self):
        dice, kept_in_all, dropped_in_all = random.Random(1), 0, 0
        for _ in range(8):
            edges = {f"e{i}": (dice.randrange(i // 2 + 1), dice.randrange(8)) for i in range(14)}
            options = ("--cover", dice.choice(["transitions", "actions"]), "--restart-cost", 0)
            before = self.walk(self.write(source(edges)), *options)
            del edges[dice.choice(list(edges))]
            edges["new"] = (0, dice.randrange(8))
            edges = dict(dice.sample(list(edges.items()), len(edges)))
            path = self.write(source(edges))
            after = self.walk(path, *options, "--keep", self.save(before))
            kept = [walk for walk in map(calls, before["walks"]) if is_run(walk, edges)]
            walks = list(map(calls, after["walks"]))
            self.assertEqual(walks[:len(kept)], kept)
            self.assertTrue(all(is_run(walk, edges) for walk in walks))
            for index in range(len(kept), len(walks)):
                self.assertNotIn(walks[index][-1], [name for walk in kept for name in walk])
            self.assertEqual(len({name for walk in walks for name in walk}), after["covered"])
            self.assertEqual(after["covered"], self.walk(path, *options)["covered"])
            kept_in_all += len(kept)
            dropped_in_all += len(before["walks"]) - len(kept)
        self.assertTrue(kept_in_all and dropped_in_all)

    def test_a_suite_that_keeps_itself_has_the_same_bytes(self):
        suite, model = self.folder / "suite.json", ROOT / "models" / "queue.vet"
        options = (model, "--cover", "transitions", "--format", "json", "--output", suite)
        self.assertEqual(vervet("walk", *options).returncode, 0)
        before = suite.read_text()
        self.assertEqual(vervet("walk", *options, "--keep", suite).returncode, 0)
        self.assertEqual(suite.read_text(), before)

    def test_what_cannot_be_kept(self):
        path = self.write(COUNTER)
        suite = self.save(self.walk(path))
        self.assert_refused([path, "--keep", suite, "--budget", 2], "5 steps, which is more than --budget")
        self.assert_refused([path, "--keep", suite, "--format", "markdown", "--output", suite], "suite.json")
        self.assertIn("walk 1 is not kept: step 3: the model does not enable up",
                      vervet("walk", self.write(COUNTER.replace("n < 5", "n < 2")), "--keep", suite).stderr)
        self.assert_refused([path, "--keep", self.save({"steps": []})], "this is no suite")


class Tests(DrivingCase):
    def steps_sent(self):
        return [request["action"] for request in self.requests() if request["op"] == "step"]

    def test_kept_walks_are_run_first_and_shards_share_them(self):
        walks = [{"start": {}, "steps": [{"action": name} for name in names]}
                 for names in (["up", "down", "up"], ["up", "up"])]
        suite = self.write(json.dumps({"walks": walks}), "suite.json")
        program = self.program(COUNTING, record=True)
        self.assertEqual(self.drive(COUNTER, program, "--keep", suite, result="holds")["covered"], 10)
        self.assertEqual(self.steps_sent()[:5], ["up", "down", "up", "up", "up"])
        shards = [self.drive(COUNTER, program, "--keep", suite, "--shard", f"{i}/2", result="holds") for i in (1, 2)]
        self.assertEqual((sum(shard["covered"] for shard in shards), self.steps_sent()[:2]), (10, ["up", "up"]))

    def test_the_forbidden_steps_of_kept_walks_go_only_to_a_program_that_supports_refusals(self):
        walk = self.vervet("walk", self.write(COUNTER), "--cover", "branches", "--format", "json")
        options = ("--cover", "branches", "--keep", self.write(walk.stdout, "suite.json"))
        self.drive(COUNTER, self.program(COUNTING, record=True), *options, result="holds")
        self.assertEqual(self.steps_sent(), [step["action"] for walk in json.loads(walk.stdout)["walks"]
                                             for step in walk["steps"] if not step.get("refused")])
        accepts_all = self.program(COUNTING, 'if op == "reset": reply["supports"] = ["refusals"]')
        self.drive(COUNTER, accepts_all, *options, result="violated")

    def test_kept_walks_may_have_spontaneous_steps(self):
        names = ["submit", "finish", "collect"] * 3
        suite = self.write(json.dumps({"walks": [{"start": {}, "steps": [{"action": name} for name in names]}]}),
                           "suite.json")
        program = self.program(WORKING, before=WORKER.format(seed=1, chance=1), record=True)
        self.drive(JOBS, program, "--keep", suite, "--cover", "states", result="holds")
        self.assertEqual(self.steps_sent()[:6], ["submit", "collect"] * 3)

    def test_a_budget_bounds_the_steps_and_says_what_it_leaves_out(self):
        report = self.drive(COUNTER, self.program(COUNTING, record=True), "--budget", 4, result="incomplete")
        self.assertEqual((len(self.steps_sent()), set(self.steps_sent())), (4, {"up", "down"}))
        self.assertEqual([goal["reason"] for goal in report["uncovered"]],
                         ["--budget leaves it out"] * (10 - report["covered"]))
        self.drive(COUNTER, self.program(COUNTING), "--budget", 10, result="holds")

    def test_a_budget_also_bounds_a_program_that_leaves_the_plan(self):
        model = "var n: 0..2\naction roll { choose m in 0..2\n n = m }\naction zero { n = 0 }"
        program = self.program('reply["state"] = {"n": 0}', record=True)
        self.drive(model, program, "--budget", 30, result="incomplete")
        self.assertLessEqual(len(self.steps_sent()), 30)


class Requirements(DrivingCase):
    def door(self, faulty=False):
        return self.program(DOOR_PROGRAM, before=f"FAULTY = {faulty}")

    def walk(self, *options):
        return self.vervet("walk", self.write(DOOR), *options).stdout

    def junit(self, program, *options):
        run = self.vervet("test", self.write(DOOR), "--format", "junit", *options, "--", *program)
        return XML.fromstring(run.stdout)

    def test_each_has_its_step_and_its_properties(self):
        report = json.loads(self.walk("--cover", "transitions", "--format", "json"))
        entries = {entry["name"]: entry for entry in report["requirements"]}
        for name, ending in (("R-open", ["push"]), ("R|twice", ["lock", "lock"])):
            steps = calls(report["walks"][entries[name]["walk"] - 1])[:entries[name]["step"]]
            self.assertEqual(steps[-len(ending):], ending)
        self.assertEqual([entries[name]["properties"] for name in ("R-open", "R|twice")], [["safe"], []])
        self.assertEqual(entries["R-safe"], {"name": "R-safe", "walk": None, "step": None, "properties": ["safe"]})
        self.assertIn("| `R\\|twice` | walk 1, step 4 | no property |",
                      self.walk("--cover", "transitions", "--format", "markdown"))
        self.assertEqual(self.drive(DOOR, self.door(), result="holds")["requirements"], report["requirements"])

    def test_a_scenario_covers_its_own_at_its_last_step(self):
        story = {"name": "R-story", "walk": 1, "step": 2, "properties": ["in_and_out"]}
        for cover in ("scenarios", "requirements"):
            report = json.loads(self.walk("--cover", cover, "--format", "json"))
            self.assertEqual((report["result"], calls(report["walks"][0])), ("holds", ["push", "shut"]))
            self.assertIn(story, report["requirements"])
            self.assertIn(story, self.drive(DOOR, self.door(), "--cover", cover, result="holds")["requirements"])

    def test_junit_has_a_case_for_each_walk_with_one_name_whether_or_not_it_fails(self):
        options = ("--cover", "transitions", "--max-length", 2)
        passed, failed = (self.junit(self.door(faulty), *options) for faulty in (False, True))
        names = [case.get("name") for case in passed.iter("testcase")]
        self.assertEqual(names, [case.get("name") for case in failed.iter("testcase")])
        self.assertEqual((len(names), passed.get("failures")), (3, "0"))
        overall, walk = [case.get("name") for case in failed.iter("testcase") if case.find("failure") is not None]
        self.assertEqual(overall, "cover transitions")
        self.assertRegex(walk, r"^walk \d: .*lock from open = false, locked = true")
        places = [{each.get("name"): each.get("value") for each in report.iter("property")}["requirement.R|twice"]
                  for report in (passed, failed)]
        self.assertEqual(places, [f"{walk[:6]}, step 2; checked by no property", "no walk; checked by no property"])
