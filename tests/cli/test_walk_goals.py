"""Goals that no walk meets, excuses, and the ways of GraphWalker that lead to the rest: starts, jumps and test code."""
import json
import random

from drawings import Machine, graphml, model
from driving import DrivingCase
from support import large, vervet
from test_graphwalker import DrawingCase

DEAD_ACTION = """const EXTRA = false
var x: 0..2
action up when x < 1 { x += 1 }
action boom when x == 2 { x = 0 }
action extra when EXTRA { x = 0 }
"""
SHARED = {"sharedState": "S"}


def names(entries):
    return [entry["goal"] for entry in entries]


class Excuses(DrawingCase):
    def test_a_dead_action_leaves_every_cover_incomplete_unless_it_is_excused(self):
        path = self.write(DEAD_ACTION)
        for cover in ("actions", "states", "transitions"):
            report = self.walk(path, "--cover", cover)
            self.assertEqual((report["result"], names(report["impossible"]), names(report["excused"])),
                             ("incomplete", ["boom", "extra"], ["extra"]))
            self.assertEqual(report["steps"], 1)
            self.assertEqual(self.walk(path, "--cover", cover, "--excuse", "boom")["result"], "holds")
        self.assertEqual(self.walk(path, "--cover", "actions")["goals"], 2)
        self.assertEqual(self.walk(self.write(DEAD_ACTION + "expect disabled boom\n"))["result"], "holds")

    def test_an_excuse_must_name_something_and_drops_nothing_that_can_be_covered(self):
        path = self.write(DEAD_ACTION)
        self.assert_refused([path, "--excuse", "bom"], "did you mean 'boom'")
        self.assertEqual(self.walk(path, "--cover", "actions", "--excuse", "up", "--excuse", "boom")["covered"], 1)

    def test_vertices_and_requirements_stay_in_the_count(self):
        path = self.draw(model([("a", "a"), ("a", "b", "on"), ("a", "a", "false")], actions=["on = false"],
                               a={"requirements": ["R1"]}, b={"requirements": ["R2"]}))
        for cover, name in (("actions", "e_1"), ("vertices", "v_b"), ("requirements", "R2")):
            report = self.walk(path, "--cover", cover)
            self.assertEqual((report["result"], report["goals"], names(report["uncovered"])), ("incomplete", 2, [name]))
            self.assertEqual(self.walk(path, "--cover", cover, "--excuse", name)["result"], "holds")

    def test_every_format_states_its_conditions(self):
        path = self.write(DEAD_ACTION)
        for form in ("text", "summary", "markdown", "doctest", "fixture"):
            self.assertIn("-D EXTRA=true", vervet("walk", path, "-D", "EXTRA=true", "--format", form).stdout, form)
        self.assertEqual(self.walk(path, "-D", "EXTRA=true", "--view", "x")["conditions"],
                         {"defines": {"EXTRA": "true"}, "view": "x"})


class Memory(DrawingCase):
    @large
    def test_the_part_that_fits_is_covered(self):
        flags = [f"f{index}" for index in range(40)]
        # Flags change two at a time, so no search finds the state in which only the first is set.
        edges = [("a", "a", "", f"{one} = !{one}; {other} = !{other}") for one, other in zip(flags, flags[1:] + flags)]
        edges.append(("a", "b", " && !".join(flags), ""))
        path = self.draw(model(edges, actions=[f"{flag} = false" for flag in flags]))
        report = self.walk(path, "--max-memory", "110M")
        self.assertEqual((report["result"], report["covered"], report["goals"]), ("incomplete", 40, 41))
        self.assertIn("memory limit", report["not_finished"])


class Jumps(DrawingCase):
    def test_every_edge_that_graphwalker_can_take_is_covered(self):
        guards = {"": lambda n: True, "global.n == 0": lambda n: n == 0, "global.n == 3": lambda n: n == 3}
        effects = {"": lambda n: n, "global.n = (global.n + 1) % 4": lambda n: (n + 1) % 4, "global.n = 1": lambda n: 1}
        for seed in range(25):
            dice = random.Random(seed)
            vertices = {(name, vertex): (dice.choice(["S", "S", "T", ""]), dice.choice(["", *effects]))
                        for name in "XYZ" for vertex in "ab"}
            edges = {name: [(dice.choice("ab"), dice.choice("ab"), dice.choice([*guards])) for _ in range(2)]
                     for name in "XYZ"}
            seen, taken, pending = set(), set(), [(("X", "a"), 0)]
            while pending:
                here, n = pending.pop()
                n = effects[vertices[here][1]](n)
                if (here, n) in seen:
                    continue
                seen.add((here, n))
                pending += [(other, n) for other in vertices
                            if other[0] != here[0] and vertices[other][0] == vertices[here][0] != ""]
                for index, (source, target, guard) in enumerate(edges[here[0]]):
                    if source == here[1] and guards[guard](n):
                        taken.add((here[0], f"e{index}"))
                        pending.append(((here[0], target), n))
            path = self.draw(*(model(edges[name], name, "a" if name == "X" else None, ["global.n = 0"],
                                     **{vertex: {"sharedState": vertices[name, vertex][0],
                                                 "actions": [vertices[name, vertex][1]]} for vertex in "ab"})
                               for name in "XYZ"))
            with self.subTest(seed=seed):
                if taken:
                    self.assertEqual(set(self.replayed_edges([path])), taken)
                self.assertEqual(self.walk(path, "--cover", "vertices")["covered"], len({here for here, _ in seen}))

    def test_a_suite_of_vertices_jumps_to_those_that_no_edge_leaves(self):
        models = [model([("a", "a")], "One", a=SHARED, b=SHARED),
                  model([("x", "x", "on")], "Two", None, ["on = false"], x=SHARED, y=SHARED)]
        walk, = self.steps(self.draw(*models), "--cover", "vertices")
        Machine(models).run(walk)
        self.assertEqual({step["id"] for step in walk} - {"e0"}, set("abxy"))


class DeadEnds(DrawingCase):
    def test_endless_jumps_are_a_dead_end_unless_those_are_allowed(self):
        path = self.draw(model([("a", "b", "global.n == 2")], "One", actions=["global.n = 0"], a=SHARED),
                         model([], "Two", None, x={**SHARED, "actions": ["global.n = (global.n + 1) % 2"]}))
        self.assertEqual(self.check(path)["result"], "violated")
        self.assertEqual(self.check(path, "--deadlock", "off")["result"], "holds")


class Programs(DrivingCase):
    def test_a_cover_is_incomplete_without_a_dead_edge_and_follows_the_values_that_test_code_chose(self):
        drawn = model([("a", "b"), ("b", "a", "pages == 2"), ("b", "a", "pages < 2"), ("b", "a", "pages > 2")],
                      b={"properties": {"testSets": "pages = 0..2"}})
        path = self.write(json.dumps({"models": [drawn]}), "drawing.json")
        program = self.program("""
            if action == "e_0": loads += 1; reply["observed"] = {"pages": loads % 3}
            reply["state"] = {"vertex": "v_b" if action == "e_0" else "v_a"}
        """, before="loads = 0")
        self.assertEqual(self.drive(path, program, result="incomplete")["covered"], 3)
        self.drive(path, program, "--excuse", "e_3", result="holds")
        self.drive(path, program, "--excuse", "e_3", "--monkey", "smart", "--steps", 200, result="holds")
        path = self.write(json.dumps({"models": [model([("a", "b"), ("b", "a"), ("b", "a", "1 > 2")])]}), "other.json")
        program = self.program('reply["state"] = {"vertex": "v_b" if action == "e_0" else "v_a"}')
        self.drive(path, program, "--cover", "transitions", result="incomplete")


class Starts(DrawingCase):
    def test_one_walk_goes_on_to_each_model_with_the_globals_that_it_has_set(self):
        path = self.draw(model([("a", "b", "", "global.done = true")], "One", actions=["global.done = false"]),
                         model([(None, "c"), ("c", "c", "global.done")], "Two", "e0"),
                         model([("d", "d")], "Three", "d"))
        walk, = self.steps(path)
        self.assertEqual([step["id"] for step in walk], "a e0 b e0 c e1 c d e0 d".split())

    def test_a_start_that_a_path_leads_to_is_no_short_cut(self):
        path = self.draw(model([("a", "b"), ("b", "c")], "One", c=SHARED),
                         model([("x", "y"), ("y", "x")], "Two", "y", x=SHARED))
        self.assertEqual(self.check(path)["transitions"], 4)


class TestCode(DrawingCase):
    EDGES = [("a", "b"), ("b", "a", "pages == 2"), ("b", "a", "role == 'admin' && ok"), ("b", "a", "pages > 2")]
    VALUES = "pages = 0..2; role = 'guest' | 'admin'; ok = true | false"

    def test_a_property_says_which_values_test_code_gives(self):
        path = self.draw(model(self.EDGES, b={"properties": {"testSets": self.VALUES}}))
        self.assertEqual(list(self.dead(path)), ["e_3"])
        walk, = self.steps(path)
        self.assertEqual(walk[[step["id"] for step in walk].index("e1") - 1]["data"]["pages"], "2")

    def test_a_comment_in_a_label_does_too(self):
        text = graphml(["Start", "v"], [(0, 1, "e_Go /* testSets: n = 5 | 700 */"), (1, 1, "e_Big [n > 9]")])
        self.assertEqual(self.walk(self.write(text, "a.graphml"))["walks"][0]["steps"][0]["args"], {"n": "700"})

    def test_bad_values_are_refused(self):
        for values, why in (("n = 3..1", "a range"), ("n = 1 | 'a'", "one type"), ("n = m", "constant")):
            self.assert_refused([self.draw(model([("a", "a")], a={"properties": {"testSets": values}}))], why)


class Reading(DrawingCase):
    def test_a_slip_in_any_key_that_matters_is_refused(self):
        for part, key, meant in (("edges", "Guard", "guard"), ("edges", "action", "actions"),
                                 ("edges", "sourceVertexID", "sourceVertexId"), ("vertices", "guard", "a vertex"),
                                 ("vertices", "shared_state", "sharedState"),
                                 ("vertices", "requirement", "requirements"), (None, "egdes", "edges")):
            drawn = model([("a", "a")])
            (drawn[part][0] if part else drawn)[key] = "x"
            self.assert_refused([self.draw(drawn)], f'"{key}"', meant)

    def test_keys_of_other_tools_are_tolerated(self):
        drawn = model([("a", "a")])
        drawn["edges"][0].update(uid=3, height=2, color="red", description="x", guards=[])
        self.assertEqual(self.walk(self.draw(drawn))["result"], "holds")

    def test_encodings(self):
        text = graphml(["Start", "v_Café€"], [(0, 1, "e_Go\u202f[true]")])
        for encoding in ("UTF-16", "windows-1252"):
            path = self.folder / "a.graphml"
            path.write_bytes(text.replace("UTF-8", encoding).replace("\u202f", "&#x202f;").encode(encoding))
            self.assertEqual([step["name"] for step in self.steps(path)[0]], ["e_Go", "v_Café€"])

    def test_a_slash_in_a_requirement_begins_an_action_only_if_one_follows(self):
        text = graphml(["Start", "v REQTAG=UC1/2.3, http://host/A-1, a/b"],
                       [(0, 1, "e_Go REQTAG=R1/n = 1;"), (1, 1, "e_On [n == 1]"), (1, 1, "e_No [n == 2] REQTAG=x/y")])
        report = self.walk(self.write(text, "a.graphml"), "--cover", "requirements")
        self.assertEqual((report["covered"], names(report["uncovered"])), (4, ["x/y"]))

    def test_equals_compares_strictly(self):
        guards = ["s.equals('x')", "'x'.equals(s)", "!s.equals('y')", "s.equals('y')", "n.equals(true)"]
        path = self.draw(model([("a", "a", guard) for guard in guards], actions=["s = 'x'; n = 1"]))
        self.assertEqual(list(self.dead(path)), ["e_3", "e_4"])

    def test_mutants_quote_the_script_without_its_escapes(self):
        text = graphml(["Start", "v"], [(0, 1, "e_Go / n = 0;"), (1, 1, "e_Up\n[n < 2] / n += 1;")])
        report = json.loads(vervet("mutate", self.write(text, "a.graphml"), "--deadlock", "off", "--format",
                                   "json").stdout)
        mutants = [mutant for value in report.values() if isinstance(value, list) for mutant in value
                   if isinstance(mutant, dict)]
        self.assertIn((7, "`n < 2` becomes `n <= 2`"), [(mutant["line"], mutant["change"]) for mutant in mutants])
