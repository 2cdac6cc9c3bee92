"""`vervet check` as a program: its usage, its input and its output."""
import json
import os
import pty
import subprocess

from support import ROOT, VERVET, Case, large, vervet

COUNTER = "/// Counts.\nvar x: 0..3\naction up {\n\tx = (x + 1) % 4\n}\ninvariant small: x < 3 // too strict\n"


class Usage(Case):
    def assert_refused(self, text, *arguments):
        run = vervet(*arguments)
        self.assertEqual((run.returncode, run.stdout), (2, ""))
        self.assertIn(text, run.stderr)

    def test_mistakes_get_advice(self):
        model = "specs/microwave.vet"
        self.assert_refused("did you mean 'check'?", "chekc", model)
        self.assert_refused("did you mean '--threads'?", "check", model, "--thraeds", 2)
        self.assert_refused("did you mean 'json'?", "check", model, "--format", "jsno")
        self.assert_refused("did you mean 'BORROW_BUG'?", "check", model, "-D", "BOROW_BUG=true")
        self.assert_refused("did you mean 'door_is_shut'?", "check", model, "--property", "door_shut")
        self.assert_refused("expected bool", "check", model, "-D", "BORROW_BUG=3")
        self.assert_refused("NAME=VALUE", "check", model, "-D", "BORROW_BUG")
        self.assert_refused("a whole number", "check", model, "--threads", 0)
        self.assert_refused("a whole number", "check", model, "--max-states=-1")
        self.assert_refused("a size such as", "check", model, "--max-memory", "lots")
        self.assert_refused("cannot read", "check", "missing.vet")
        self.assert_refused("usage", *[])

    def test_options_that_contradict_each_other_are_refused(self):
        self.assert_refused("do not work together", "check", "models/lock.vet", "--property=deadlock", "--deadlock=off")

    def test_every_command_has_help_with_examples(self):
        overview = vervet("--help").stdout
        for command in ("check", "walk", "test", "seeds", "graph", "mutate", "diff"):
            self.assertIn(f"  vervet {command}", overview)
            self.assertIn(f"examples:\n  vervet {command}", vervet(command, "--help").stdout)

    def test_property_narrows_the_check_but_hides_no_error(self):
        report = self.check("specs/microwave.vet", "-D", "BORROW_BUG=true", "--property", "door_is_shut")
        self.assertEqual({entry["name"]: entry["result"] for entry in report["properties"]}, {"door_is_shut": "holds"})
        faulty = self.write("var x: 0..1\naction up { x += 1 }\ninvariant fine: x < 2")
        self.assert_report(self.check(faulty, "--property", "fine"), ["fine=incomplete", "errors=violated@2"])


class Input(Case):
    def test_files_as_editors_save_them(self):
        for name, data in [("crlf", COUNTER.replace("\n", "\r\n").encode()),
                           ("cr", COUNTER.replace("\n", "\r").encode()),
                           ("bom", b"\xef\xbb\xbf" + COUNTER.encode()), ("no end", COUNTER.strip().encode()),
                           ("größe 日本", COUNTER.replace(" = ", "\u00a0= ").encode())]:
            with self.subTest(name):
                report = self.check(self.write(data, name + ".vet"))
                self.assert_report(report, ["states=4", "small=violated@3"])
                self.assertEqual(report["properties"][2]["line"], 6)

    def test_other_encodings_are_refused_with_a_place(self):
        for data, place in [(COUNTER.encode("utf-16"), "1:1"), ("var x: bool\n// é".encode("latin-1"), "2:4")]:
            run = vervet("check", self.write(data))
            self.assertEqual(run.returncode, 2)
            self.assertIn(f"model.vet:{place}: error: this is not UTF-8", run.stderr)

    def test_an_error_reads_like_a_compilers(self):
        self.write("var door_open: bool\naction größe when not door_opn { }\n")
        self.assertEqual(vervet("check", "model.vet", cwd=self.folder).stderr,
                         "model.vet:2:23: error: unknown name 'door_opn'\n"
                         "    2 | action größe when not door_opn { }\n"
                         "      |                       ^^^^^^^^ did you mean 'door_open'?\n")

    def test_imports_are_relative_and_read_once(self):
        self.write('import "../top.vet"\nimport "b.vet"\naction flip { x = not x }', "sub/a.vet")
        self.write("var x: bool", "sub/b.vet")
        top = self.write('import "sub/a.vet"\nimport "sub/../sub/b.vet"', "top.vet")
        self.assert_report(self.check(top), ["states=2"])

    @large
    def test_depth_past_a_limit_is_refused_and_below_it_works(self):
        shapes = {"parentheses": lambda n: "invariant i: " + "(" * n + "x" + ")" * n,
                  "not": lambda n: "invariant i: " + "not not " * (n // 2) + "x",
                  "blocks": lambda n: "action a {" + "if x {" * n + "}" * n + "}",
                  "types": lambda n: "var y: " + "array[1] of " * n + "bool",
                  "formula": lambda n: "ltl i: " + "next(" * n + "x" + ")" * n,
                  "sum": lambda n: "var n: 0..1\ninvariant i: n" + " + n" * (5 * n) + " == 0",
                  "else if": lambda n: "action a { if x { }" + " else if not x { }" * (5 * n) + "}"}
        for name, shape in shapes.items():
            with self.subTest(name):
                start = "var x: bool = true\nfinal end: true\n"
                self.assertEqual(self.check(self.write(start + shape(190)))["result"], "holds")
                run = vervet("check", self.write(start + shape(50_000)))
                self.assertEqual(run.returncode, 2)
                self.assertRegex(run.stderr, r"model.vet:\d+:\d+: error: .* limit of")

    def test_long_chains_that_have_no_limit(self):
        calls = "def f0() = x\n" + "".join(f"def f{i + 1}() = f{i}()\n" for i in range(3000))
        either = " or ".join(["not x"] * 5000)
        model = self.write(f"var x: bool = true\nfinal end: true\n{calls}invariant i: {either} or not f3000()")
        self.assert_report(self.check(model), ["i=violated@0"])

    def test_a_formula_past_the_limit_is_refused(self):
        run = vervet("check", self.write("var x: 0..99\nltl wide: any(eventually(x == i) for i in 0..99)"))
        self.assertEqual(run.returncode, 2)
        self.assertIn("model.vet:2:5: error: 'wide' is past the limit", run.stderr)


class Output(Case):
    def test_json_forms_of_values(self):
        model = self.write("""
            enum E { A, B }  type S = symmetric(2)  record R { e: E, o: optional 1..2 }
            var r: R  var by_enum: array[E] of bool  var a: array[1..2] of -1..0  var q: list[2] of E
            var s: set of R  var who: optional S
            init(w: S) { who = w }
            action go(e: E) -> E when e == B { q.push(e); s = {R(e: B), R(o: 2), R()}; return A }
            invariant stop: len(q) == 0""")
        start = {"r": {"e": "A", "o": None}, "by_enum": {"A": False, "B": False},
                 "a": [-1, -1], "q": [], "s": [], "who": 0}
        members = [{"e": "A", "o": None}, {"e": "A", "o": 2}, {"e": "B", "o": None}]
        errors, stop = self.check(model, "--symmetry", "off")["properties"][1:]
        self.assertEqual(stop["trace"], {
            "start": {"args": {"w": 0}, "state": start},
            "steps": [{"action": "go", "args": {"e": "B"}, "returns": "A",
                       "state": {**start, "q": ["B"], "s": members}}]})
        self.assertNotIn("state", errors["trace"]["steps"][-1])
        self.assertIn("needs room for more than 2", errors["trace"]["steps"][-1]["error"])

    def test_the_same_report_at_any_thread_count(self):
        model = self.write(f'import "{ROOT}/specs/microwave_liveness.vet"\n'
                           "invariant short: seconds_left() < 3000 or mode != Paused\n"
                           "ctl ends: AG(AF(mode == Setup))")
        reports = [self.check(model, "--threads", threads) for threads in (1, 2, 3, 8)]
        for report in reports:
            del report["seconds"]
            self.assertEqual(report, reports[0])

    def test_colour_only_on_a_terminal(self):
        self.assertNotIn("\x1b", vervet("check", "models/jugs.vet").stdout)
        ours, theirs = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
        subprocess.run([VERVET, "check", ROOT / "models/jugs.vet"], stdout=theirs, env=environment, check=False)
        self.assertIn(b"\x1b[1;31mviolated", os.read(ours, 100))
        os.close(ours)
        os.close(theirs)

    def test_a_file_is_written_beside_the_text(self):
        report = self.write("old", "report.json")
        run = vervet("check", "models/jugs.vet", "--format", "json", "--output", report)
        self.assertEqual((run.returncode, json.loads(report.read_text())["result"]), (1, "violated"))
        self.assertIn("violated  unsolved", run.stdout)

    def test_an_input_is_never_replaced(self):
        model = self.write(COUNTER)
        self.assertEqual(vervet("check", model, "--output", model).returncode, 2)
        self.assertEqual(model.read_text(), COUNTER)
