"""GraphWalker drawings: the public ones, random ones, and each rule of the formats."""
import csv
import json
import random

from drawings import Machine, graphml, model, read_models
from support import SHARED, affordable, large, needs_shared, vervet
from walking import WalkCase, cheapest_cover, reachable_goals


class DrawingCase(WalkCase):
    def draw(self, *models):
        return self.write(json.dumps({"models": models}, indent=1), "drawing.json")

    def steps(self, *arguments):
        """The walks of `--format altwalker`."""
        for old in self.folder.glob("steps*.json"):
            old.unlink()
        run = vervet("walk", *arguments, "--format", "altwalker", "--output", self.folder / "steps.json")
        self.assertEqual(run.returncode, 3 if "not covered" in run.stdout else 0, run.stdout + run.stderr)
        return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(self.folder.glob("steps*.json"))]

    def replayed_edges(self, paths, *options):
        models = [entry for path in paths for entry in read_models(path)]
        return [edge for walk in self.steps(*paths, *options) for edge in Machine(models).run(walk)]

    def dead(self, *arguments):
        return {entry["goal"]: entry["reason"] for entry in self.walk(*arguments)["impossible"]}


@needs_shared
class Public(DrawingCase):
    def test_manifest(self):
        refusals = {"altwalker-data-from-test.json": ["e_chose_A", "number > 0.5"],
                    "gw-function-action.graphml": ["getOut", "result = toString()"]}
        left_out = {"gw-blocked.json": 3, "gw-blocked-branch.graphml": 1, "gw-unreachable-init-edge.json": 1}
        rows = list(csv.DictReader((SHARED / "graphwalker/manifest.tsv").read_text().splitlines(), delimiter="\t"))
        self.assertEqual(len(rows), 36)
        for row in affordable(rows):
            path = SHARED / "graphwalker" / row["file"]
            with self.subTest(row["file"]):
                if "no-start" in row["features"] or path.name in refusals:
                    self.assert_refused([path], *refusals.get(path.name, ["--start-element", "the candidates are"]))
                    continue
                report = self.walk(path, "--cover", "actions", "--restart-cost", 1000000)
                result = "incomplete" if path.name == "gw-unreachable-init-edge.json" else "holds"
                self.assertEqual((report["result"], report["covered"]),
                                 (result, int(row["edges"]) - left_out.get(path.name, 0)))
                if row["optimum"].isdigit():
                    self.assertEqual((report["cost"], report["lower_bound"]), (int(row["optimum"]),) * 2)
                if path.name != "gw-unreachable-init-edge.json":  # GraphWalker stops at its unset variable
                    self.assertEqual(len(set(self.replayed_edges([path]))), report["covered"])

    def test_files_that_belong_together(self):
        for pattern in ("gw-shared-?.graphml", "altwalker-shop-*.json"):
            self.assertEqual(len(set(self.replayed_edges(sorted((SHARED / "graphwalker").glob(pattern))))), 17)

    def test_graph178(self):
        self.assertEqual(self.walk(SHARED / "graphwalker/gw-graph178.graphml")["cost"], 215)


class Random(DrawingCase):
    def test_guarded_drawings_get_the_optimum(self):
        guards = {"": lambda n: True, "n > 0": lambda n: n > 0, "n == 2 || n < 1": lambda n: n != 1}
        effects = {"": lambda n: n, "n = (n + 1) % 3;": lambda n: (n + 1) % 3, "n = 0": lambda n: 0}
        for seed in affordable(range(60)):
            dice = random.Random(seed)
            edges = [(dice.choice("abc"), dice.choice("abc"), dice.choice([*guards]), dice.choice([*effects]))
                     for _ in range(8)]
            arrival = {vertex: dice.choice(["", "", *effects]) for vertex in "abc"}
            path = self.draw(model(edges, actions=["n = 0"],
                                   **{name: {"actions": [text]} for name, text in arrival.items()}))

            def moves(node):
                return [((target, effects[arrival[target]](effects[action](node[1]))), {index})
                        for index, (source, target, guard, action) in enumerate(edges)
                        if source == node[0] and guards[guard](node[1])]

            starts = [(("a", effects[arrival["a"]](0)), set())]
            goals = reachable_goals(starts, moves)
            with self.subTest(seed=seed):
                report = self.walk(path)
                self.assertEqual(report["cost"], cheapest_cover(starts, moves, 10))
                self.assertEqual({entry["goal"] for entry in report["impossible"]},
                                 {f"e_{i}" for i in set(range(8)) - goals})
                if goals:
                    self.assertEqual(set(self.replayed_edges([path])), {("M", f"e{index}") for index in goals})

    def test_a_capped_counter_has_the_runs_of_a_wide_bound(self):
        guards = ["", "", "n > 0", "n <= 2", "n == 3", "4 != n", "n >= TOP", "n < -1"]
        for seed in affordable(range(40)):
            dice = random.Random(seed)
            edges = [(dice.choice("ab"), dice.choice("ab"), dice.choice(guards),
                      dice.choice(["", "n++", "n++", "n += 2", "n = -3", "n = 9"])) for _ in range(6)]
            path = self.draw(model(edges, actions=["n = 0; TOP = 5"], a={}))
            with self.subTest(seed=seed):
                capped, wide = self.walk(path), self.walk(path, "--bound", 60)
                self.assertNotIn("not_finished", capped)
                self.assertEqual((capped["covered"], capped["cost"]), (wide["covered"], wide["cost"]))

    def test_no_edge_that_a_search_takes_is_proved_dead(self):
        guards = ["", "p", "!p && q", "p || n > 1", "n % 2 == 1", "s == 'x'", "!s", "n === p", "q ? n : 0", "n != p"]
        effects = ["", "p = !p", "q = p", "n = (n + 1) % 3", "n = 2 - n * 1", "s = q ? 'x' : 'y'", "s = ''"]
        proved = 0
        for seed in affordable(range(40)):
            dice = random.Random(seed)
            edges = [(dice.choice("abc"), dice.choice("abc"), dice.choice(guards), dice.choice(effects))
                     for _ in range(14)]
            path = self.draw(model(edges, actions=["p = q = false; n = 0; s = ''"], a={}))
            with self.subTest(seed=seed):
                dead = set(self.dead(path, "--max-states", 1))
                self.assertEqual(dead, set(self.check(path, "--deadlock", "off")["never_enabled"]))
                proved += len(dead)
        self.assertGreater(proved, 2.5 * len(affordable(range(40))))

    def test_jumps_between_models_replay(self):
        for seed in affordable(range(40)):
            dice = random.Random(seed)

            def vertex():
                return {"sharedState": dice.choice(["S", "S", "T", ""]),
                        "actions": dice.choice([[], ["global.on = !global.on"]])}

            def edge():
                return dice.choice("abc"), dice.choice("abc"), dice.choice(["", "", "global.on", "!global.on"])

            path = self.draw(*(model([("a", "b"), edge(), edge(), edge()], name, actions=["global.on = false"],
                                     a=vertex(), b=vertex(), c=vertex()) for name in "XYZ"))
            with self.subTest(seed=seed):
                self.assertEqual(len(set(self.replayed_edges([path]))), 12 - len(self.dead(path)))


class Rules(DrawingCase):
    def test_a_jump_is_free_runs_the_actions_there_and_is_made_only_for_an_edge(self):
        shared = {"sharedState": "S"}
        path = self.draw(model([("a", "b")], "One", b=shared), model([], "Idle", None, x=shared),
                         model([("c", "d", "n == 1")], "Two", None, ["n = 0"], c={**shared, "actions": ["n = 1"]}))
        self.assertEqual(self.walk(path)["steps"], 2)
        lines = vervet("walk", path, "--format", "graphwalker").stdout.splitlines()
        self.assertEqual([line["currentElementID"] for line in map(json.loads, lines)],
                         ["a", "e0", "b", "c", "e0", "d"])
        self.assertEqual(json.loads(lines[4]),
                         {"modelName": "Two", "currentElementID": "e0", "currentElementName": "e_0"})
        self.assertEqual(self.check(path)["properties"][0]["trace"]["steps"][-1]["state"]["vertex"], "v_d")
        self.assertEqual(self.walk(path, "--cover", "vertices")["covered"], 5)

    def test_a_label_that_no_other_model_has_allows_no_jump(self):
        path = self.draw(model([("a", "b"), ("c", "a")], b={"sharedState": "S"}, c={"sharedState": "S"}))
        self.assertEqual(list(self.dead(path)), ["e_1"])

    def test_dead_edges_have_their_reasons(self):
        path = self.draw(model([("a", "a"), ("a", "b", "on"), ("b", "a"), ("c", "a"), (None, "a")],
                               actions=["on = false"]))
        self.assertEqual(self.dead(path), {"e_1": "its guard is never true: on",
                                           "e_2": "no path to its source, v_b, gets past the guards",
                                           "e_3": "no path leads to its source, v_c",
                                           "e_4": "no path leads to it: it has no source, and is not the start"})
        report = self.check(path)
        self.assertEqual((report["result"], report["never_enabled"]), ("holds", ["e_1", "e_2", "e_3", "e_4"]))

    def test_a_counter_that_no_guard_reads_is_no_state(self):
        path = self.draw(model([("a", "b", "", "n++"), ("b", "a")], actions=["n = 0"]))
        self.assertEqual(self.check(path)["states"], 2)

    def test_the_bound(self):
        path = self.draw(model([("a", "a", "", "clicks++"), ("a", "b", "clicks == 40"), ("c", "a")],
                               actions=["clicks = 0"]))
        self.assertEqual((self.walk(path)["result"], self.walk(path)["lower_bound"]), ("incomplete", 41))
        self.assertEqual(self.walk(path, "--excuse", "e_2")["result"], "holds")
        hidden = self.walk(path, "--bound", 39)
        self.assertEqual((hidden["result"], hidden["uncovered"][0]["goal"]), ("incomplete", "e_1"))
        self.assertEqual([entry["goal"] for entry in hidden["impossible"]], ["e_2"])
        self.assertIn("clicks would pass its bound of 39", hidden["not_finished"])
        self.assertEqual(self.walk(path, "--cover", "states")["result"], "incomplete")
        run = vervet("check", path, "--bound", 39)
        self.assertEqual(run.returncode, 3, run.stdout)
        self.assertIn("clicks would pass its bound of 39", run.stdout)

    def test_a_counter_that_only_rises_costs_no_restart_and_shows_its_true_value(self):
        path = self.draw(model([("a", "b", "", "n += 2"), *[("b", "a", "n > LEAST")] * 30, ("b", "a", "n < 2")],
                               actions=["n = 0; LEAST = 1"]))
        report = self.walk(path)
        self.assertEqual((report["result"], report["cost"], report["walks"][0]["steps"][-1]["state"]["n"]),
                         ("incomplete", 60, 60))
        self.assertEqual([entry["goal"] for entry in report["impossible"]], ["e_31"])

    def test_a_counter_that_falls_or_is_computed_with_keeps_its_bound(self):
        for guard, action in (("n == 3 && n == 4", "n--"), ("n % 2 == 5", ""), ("n < 0 || m < 0", "m = n")):
            path = self.draw(model([("a", "a", "", "n++"), ("a", "a", guard, action)], actions=["n = m = 0"]))
            self.assertIn("would pass its bound", self.walk(path)["not_finished"])

    def test_the_lower_bound_allows_for_walks_past_the_bound(self):
        path = self.draw(model([("a", "b", "", "n++"), ("b", "a"), ("b", "a"), ("b", "c", "n > 0")], actions=["n = 0"]))
        best = self.walk(path)["cost"]
        narrow = self.walk(path, "--bound", 2)
        self.assertLessEqual(narrow["lower_bound"], best)
        self.assertGreater(narrow["cost"], best)

    def test_the_default_bound_forces_no_restart(self):
        path = self.draw(model([("a", "b", "", "n++"), *[("b", "a")] * 50, ("a", "c", "n > 0", "n--")],
                               actions=["n = 0"]))
        report = self.walk(path)
        self.assertEqual((report["cost"], report["lower_bound"], report["walks"][0]["steps"][-1]["state"]["n"]),
                         (101, 101, 49))
        self.assertEqual(len(set(self.replayed_edges([path]))), 52)
        self.assertGreater(len(self.walk(path, "--bound", 10)["walks"]), 1)

    def test_many_flags_need_no_search_of_all_their_states(self):
        flags = [f"f{index}" for index in range(40)]
        edges = [("a", "a", sign + flag, f"{flag} = !{flag}") for flag in flags for sign in ("!", "")]
        path = self.draw(model(edges, actions=[f"{flag} = false" for flag in flags]))
        report = self.walk(path, "--max-memory", "500M")
        self.assertEqual((report["result"], report["cost"], report["lower_bound"]), ("holds", 80, 80))

    @large
    def test_dead_edges_among_many_flags_are_proved_dead(self):
        flags = [f"f{index}" for index in range(40)]
        edges = [("a", "a", sign + flag, f"{flag} = !{flag}") for flag in flags for sign in ("!", "")]
        edges += [("a", "a", "", "on = !on; off = !off; copy = never; n++"), ("a", "a", "on && off", "late = true"),
                  ("a", "a", "never && " + " && ".join(flags)), ("a", "a", "copy || late"), ("a", "a", "n < 0"),
                  ("a", "b", "f0"), ("b", "c", "!f0"), ("c", "a")]
        path = self.draw(model(edges, actions=[" = ".join([*flags, "on = never = copy = late = false"]),
                                               "off = true; n = 0"]))
        report = self.walk(path, "--max-memory", "500M")
        self.assertEqual((report["result"], report["covered"]), ("incomplete", 82))
        self.assertEqual([it["goal"] for it in report["impossible"]], [f"e_{i}" for i in (81, 82, 83, 84, 86, 87)])
        self.assertEqual(report["impossible"][-1]["reason"], "no path to its source, v_c, gets past the guards")
        self.assertEqual(list(self.dead(path, "--cover", "vertices"))[-1], "v_c")

    def test_an_edge_that_leads_back_through_a_jump_is_no_dead_end(self):
        shared = {"sharedState": "S"}
        for guard, result in (("global.on", "holds"), ("!global.on", "violated")):
            path = self.draw(model([("b", "a", guard, "global.on = false")], "One", actions=["global.on = false"],
                                   a=shared, b=shared),
                             model([], "Two", None, x={**shared, "actions": ["global.on = true"]}))
            self.assertEqual(self.check(path)["result"], result)

    def test_an_error_far_from_the_start_is_found_though_every_edge_is_near(self):
        for guard in ("n < 30000 || late", "1 % (30000 - n) >= 0"):
            path = self.draw(model([("a", "a", guard, "n++"), ("b", "a", "", "late = true")], actions=["n = 0"]))
            self.assertEqual(self.walk(path, "--bound", 40000)["result"], "violated")

    def test_a_start_edge_that_is_taken_again_visits_its_shared_source(self):
        shared = {"sharedState": "S"}
        path = self.draw(model([("a", "b")], "One", "e0", a=shared, b={"sharedState": "T"}),
                         model([("c", "d")], "Two", None, c={"sharedState": "T"}, d=shared))
        report = self.walk(path, "--cover", "vertices")
        self.assertEqual((report["covered"], report["cost"], report["impossible"]), (4, 3, []))

    def test_a_declaration_needs_no_value(self):
        path = self.draw(model([("a", "a", "n == 1 && m == 2")], actions=["var n, m = 2, k; let j\nn = 1", "var i"]))
        self.assertEqual(self.walk(path)["covered"], 1)
        self.assert_refused([self.draw(model([("a", "a")], actions=["var n; m"]))], "expected an assignment")

    def test_the_fixture_says_which_edge_a_renamed_method_is_for(self):
        run = vervet("walk", self.write(graphml(["Start", "v"], [(0, 1, "開く")]), "a.graphml"), "--format", "fixture")
        self.assertIn("  // for '開く'\n  void _", run.stdout)

    def test_an_error_in_arithmetic_names_its_script(self):
        report = self.check(self.draw(model([("a", "a", "1 % n == 0")], actions=["n = 0"])))
        self.assertIn("the guard `1 % n == 0` of the edge e_0' divides by zero", report["properties"][1]["notes"][0])

    def test_a_real_error_behind_a_bound_is_found(self):
        path = self.draw(model([("a", "a", "n >= 0", "n++"), ("a", "b"), ("b", "c"), ("c", "d", "late"),
                                ("d", "a", "", "late = true")],
                               actions=["n = 0"]))
        trace = self.walk(path, "--bound", 0)["properties"][0]["trace"]
        self.assertIn("the guard `late` of the edge e_3 reads late before it is set", trace["steps"][-1]["error"])

    def test_scripts_mean_what_javascript_says(self):
        setup = ["var n = -7, yes = true; s = 'x'\nempty = \"\" // a comment", "a = b = 2; a *= 3; --b; global_ = 0"]
        truths = {"n % 2 == -1": True, "yes == 1": True, "yes === 1": False, "s == \"x\" && s !== 'y'": True,
                  "empty": False,
                  "s": True, "!n": False, "1 + 2 * 3 == 7;": True, "a - b - 1 == 4": True, "yes + yes == 2": True,
                  "3 > 2 > 1": False, "yes || n && false": True, "(yes ? a : b) == 6": True, "-n <= 6": False}
        path = self.draw(model([("a", "a", guard) for guard in truths], actions=setup))
        dead = self.dead(path)
        self.assertEqual({guard: f"e_{index}" not in dead for index, guard in enumerate(truths)}, truths)

    def test_each_model_has_its_own_variables(self):
        shared = {"sharedState": "S"}
        path = self.draw(model([("a", "a", "x", "global.x = true")], "One", "a", ["x = true", "global.x = false"],
                               a=shared),
                         model([("a", "a", "x"), ("a", "a", "global.x")], "Two", None, ["x = false"], a=shared))
        self.assertEqual(list(self.dead(path)), ["Two.e_0"])
        self.assertEqual(self.walk(path, "--cover", "states", "--view", "vertex == 'S', global.x, One.x")["goals"], 2)

    def test_other_scripts_are_refused_by_name(self):
        for guard, action, why in (("n = 1", "", "cannot assign"), ("n / 2 > 0", "", "divisions"),
                                   ("f(n)", "", "functions"),
                                   ("n > 0.5", "", "fractions"), ("", "if (n) n = 0", "'if'"),
                                   ("", "m = [1]", "arrays"),
                                   ("n.length > 0", "", "objects"), ("n == 'a'", "", "mixes"),
                                   ("m > 0", "", "ever sets m"),
                                   ("n > 0", "n = 'a'", "a string here"), ("(" * 999, "", "nest"),
                                   ("", "n = n & 1", "&")):
            path = self.draw(model([("a", "a", guard, action)], actions=["n = 0"]))
            line = path.read_text().splitlines().index('     "id": "e0",') + 1
            self.assert_refused([path], f"drawing.json:{line}:", "the edge e_0", (action or guard)[:50], why)

    def test_starts(self):
        path = self.draw(model([("a", "b", "false"), ("b", "a"), (None, "b")], start="gone"))
        self.assert_refused([path], "no usable start", "e_2, v_a and v_b")
        self.assert_refused([path, "--start-element", "v_bb"], "did you mean 'v_b'")
        for start, ids in (("e_0", "e0 b e1 a"), ("v_b", "b e1 a"), ("e2", "e2 b e1 a")):
            self.assertEqual([step["id"] for step in self.steps(path, "--start-element", start)[0]], ids.split())

    def test_several_walks_need_several_files(self):
        path = self.draw(model([("a", "b"), ("a", "c")]))
        self.assert_refused([path, "--format", "graphwalker"], "2 walks", "--output")
        self.assertEqual([[step["id"] for step in walk] for walk in self.steps(path)],
                         [["a", "e0", "b"], ["a", "e1", "c"]])

    def test_one_walk_where_one_can_do_it(self):
        ring = [(f"r{index}", f"r{(index + 1) % 30}") for index in range(30)]
        self.assertEqual(len(self.steps(self.draw(model([*ring, ("r0", "r1"), ("r0", "r1")], start="r0")))), 1)

    def test_requirements_and_blocked_elements(self):
        drawn = model([("a", "b"), ("a", "c"), ("b", "a"), ("a", "d")], b={"requirements": ["R1", "R2"]},
                      c={"requirements": ["R1"]}, d={"requirements": ["R3"], "properties": [{"blocked": True}]})
        drawn["edges"][2]["requirements"] = ["R4"]
        report = self.walk(self.draw(drawn), "--cover", "requirements")
        self.assertEqual((report["goals"], report["steps"], report["impossible"]), (3, 2, []))

    def test_yed_labels_as_editors_save_them(self):
        text = graphml(["START", "v_Größe INIT: n=0; weight=1;\nREQTAG = r 1, r2 // why", "v_終 /* a\nnote */",
                        "v_Off BLOCKED"],
                       [(0, 1, ""), (1, 2, "e_Öffnen weight=0.3 / n++; s = 'a; //b'; [n<1 && weight == 1]\nREQTAG:r3"),
                        (2, 1, "[s == 'a; //b'] / n = n; e_Back dependency=80"), (1, 3, "e_Gone"),
                        (2, 2, "e_No\nBLOCKED")])
        for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
            path = self.write(saved, "Modèle.graphml")
            self.assertEqual([(step["modelName"], step["name"]) for step in self.steps(path)[0]],
                             [("Modèle", name) for name in ("", "v_Größe", "e_Öffnen", "v_終", "e_Back", "v_Größe")])
            self.assertEqual(self.walk(path, "--cover", "requirements")["goals"], 3)

    def test_json_as_editors_save_it(self):
        text = json.dumps({"models": [model([("a", "ü"), ("ü", "a")], "模型")]}, indent="\t", ensure_ascii=False)
        plain = self.steps(self.write(text, "plain.json"))
        self.assertEqual(self.steps(self.write("\ufeff" + text.replace("\n", "\r\n"), "saved.JSON")), plain)
        self.assertEqual(plain[0][2], {"id": "ü", "modelName": "模型", "name": "v_ü"})

    def test_broken_files(self):
        for name, text, phrase in (("a.json", '{"models": [\n{]}', "a.json:2:2: error: this is not valid JSON"),
                                   ("a.json", '{"models": /x}', "not valid JSON"),
                                   ("a.json", "", "not valid JSON"), ("a.json", "{}", "no GraphWalker model"),
                                   ("a.json", '{"models": [{"edges": 3}]}', "must be a list"),
                                   ("a.json", '{"models": [{"edges": [{"id": "e", "targetVertexId": "x"}]}]}',
                                    "leads to 'x'"),
                                   ("a.graphml", "<graphml>\n<graph>", "not valid XML"),
                                   ("a.graphml", "<a/>", "no GraphML"),
                                   ("a.graphml", graphml(["Start", "v"], [(0, 1, "e [x")]), "a.graphml:5:1"),
                                   ("a.graphml", graphml(["Start", "v"], [(0, 1, "e"), (0, 1, "f")]), "second edge")):
            self.assert_refused([self.write(text, name)], phrase)
