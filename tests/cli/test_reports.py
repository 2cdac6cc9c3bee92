"""Every report says what its verdict covers, and no report replaces an input."""
import html
import json
import os
import subprocess
import xml.etree.ElementTree as ElementTree

from driving import COUNTER as DRIVEN, COUNTING, DrivingCase
from support import VERVET
from test_gate import BAD, BROKEN, COUNTER, GOOD
from test_graph import drawing

CHECK_FORMATS = ["text", "json", "junit", "sarif", "markdown", "html"]


class ReportCase(DrivingCase):
    def run_here(self, *arguments, code=0, wrapper=()):
        run = subprocess.run([*wrapper, VERVET, *map(str, arguments)], cwd=self.folder, env=self.environment,
                             capture_output=True, encoding="utf-8", timeout=300, check=False)
        self.assertEqual(run.returncode, code, run.stdout + run.stderr)
        return run

    def reports(self, *arguments, code=0):
        """The text of each of the reports of one check."""
        self.run_here("check", *arguments, *(f"--report={name}=out.{name}" for name in CHECK_FORMATS), code=code)
        return {name: (self.folder / f"out.{name}").read_text(encoding="utf-8") for name in CHECK_FORMATS}


class Conditions(ReportCase):
    def test_check_states_them_in_every_format(self):
        self.write(GOOD, "specs/good.vet")
        line = "conditions: -D TOP=2 --view 'n > 0' --property bounded --deadlock off"
        data = {"defines": {"TOP": "2"}, "view": "n > 0", "properties": ["bounded"], "deadlock": "off"}
        for operand in "specs", "specs/good.vet":
            reports = self.reports(operand, "-DTOP=2", "--view=n > 0", "--property=bounded", "--deadlock=off")
            for name in "text", "markdown", "html":
                self.assertIn(line, html.unescape(reports[name]))
            self.assertEqual(json.loads(reports["json"])["conditions"], data)
            self.assertEqual(json.loads(reports["sarif"])["runs"][0]["properties"]["conditions"], data)
            properties = [tuple(entry.attrib.values()) for entry in ElementTree.XML(reports["junit"]).iter("property")]
            self.assertEqual(properties[:4],
                             [("define.TOP", "2"), ("view", "n > 0"), ("property", "bounded"), ("deadlock", "off")])

    def test_so_does_every_other_command(self):
        self.write(DRIVEN + "\nconst SPARE = 1\n")
        formats = {"graph": "dot mermaid html", "mutate": "text json", "diff model.vet": "text json",
                   "walk": "text json markdown doctest summary", "test": "text json junit"}
        for command, names in formats.items():
            for name in names.split():
                with self.subTest(command, format=name):
                    program = ["--", *self.program(COUNTING)] if command == "test" else []
                    run = self.run_here(*command.split(), "model.vet", "-DSPARE=4321", "--format", name, *program)
                    self.assertRegex(run.stdout, r'-D SPARE=4321|"SPARE":"4321"|"define.SPARE" value="4321"')

    def test_options_for_one_side_and_for_a_drawing(self):
        self.write(GOOD)
        run = self.run_here("diff", "model.vet", "model.vet", "--old-define=TOP=2", "--new-define=TOP=2")
        self.assertIn("conditions: --old-define TOP=2 --new-define TOP=2\n", run.stdout)
        self.write(drawing("one"), "drawing.json")
        run = self.run_here("check", "drawing.json", "--bound=3", "--start-element=other")
        self.assertIn("conditions: --bound 3 --start-element other\n", run.stdout)

    def test_a_diagram_shows_them_as_text_and_says_if_it_is_cut_short(self):
        self.write(COUNTER)
        view = 'n < 2 // "a" \\N &lt;'
        dot = self.run_here("graph", "model.vet", "--view", view, "--max-states=2", code=3).stdout
        svg = subprocess.check_output(["dot", "-Tsvg"], input=dot, encoding="utf-8")
        texts = [element.text for element in ElementTree.XML(svg).findall(".//{*}text")]
        self.assertIn(f"conditions: --view '{view}'", texts)
        self.assertTrue(any(text.startswith("states are missing") for text in texts))


class Verdicts(ReportCase):
    def test_every_format_agrees_with_the_exit_code(self):
        dead = "action boom when n > 1 and n < 1 { n = 0 }\n"
        idle = "invariant idle: n > TOP implies false\n"
        for text, result, code, named in [(dead, "vacuous", 4, "action boom"),
                                          (dead + "expect disabled boom\n", "holds", 0, "boom"),
                                          ("expect disabled reset\n", "violated", 1, "reset"),
                                          ("expect vacuous " + idle, "holds", 0, "idle"),
                                          ("expect vacuous invariant fine: n >= 0\n", "violated", 1, "fine")]:
            with self.subTest(text):
                reports = self.reports(self.write(COUNTER + text), code=code)
                self.assertTrue(reports["text"].splitlines()[-1].startswith(result + ":"))
                self.assertEqual(json.loads(reports["json"])["result"], result)
                self.assertIn(f"vervet: {result}\n", reports["markdown"])
                self.assertRegex(reports["html"], f'<h2>.*"badge {result}"')
                self.assertEqual(int(ElementTree.XML(reports["junit"]).get("failures")), min(code, 1))
                self.assertEqual(len(json.loads(reports["sarif"])["runs"][0]["results"]), min(code, 1))
                for name in CHECK_FORMATS if code else ["text", "json", "markdown", "html"]:
                    self.assertIn(named, reports[name])

    def test_a_folder_names_each_model_that_it_did_not_check(self):
        murphi = "var b: boolean; StartState b := true end; rule b := !b end;"
        models = {"deep/old.m": murphi, "drawn.json": drawing("one"), "types.vet": "type Digit = 0..9\n",
                  "yed.GraphML": '<graphml xmlns=""/>'.encode("utf-16")}
        others = {"good.vet": 'import "types.vet"\n' + GOOD, "package.json": "{}", "plot.m": "plot(x)"}
        for name, text in {**models, **others}.items():
            self.write(text, f"specs/{name}")
        (self.folder / "specs/more").symlink_to("../not_mounted")
        unchecked = sorted(f"specs/{name}" for name in [*models, "more"])
        reports = self.reports("specs")
        files = json.loads(reports["json"])["files"]
        self.assertEqual(sorted(entry["file"] for entry in files if entry["result"] != "holds"), unchecked)
        self.assertEqual(ElementTree.XML(reports["junit"]).get("skipped"), "5")
        self.assertIn("6 files (5 not checked)", reports["text"])
        for name, report in reports.items():
            self.assertEqual([path for path in unchecked if path not in report], [], name)
        self.assertRegex(self.run_here("check", "specs", "specs/deep/old.m").stdout, r"holds +specs/deep/old.m")
        self.assertIn("(4 not checked)", self.run_here("check", "specs", "specs/deep/old.m").stdout)
        self.run_here("check", "specs", "-o", "specs/deep/old.m", code=2)

    def test_a_limit_while_one_file_is_loaded_does_not_cost_the_others(self):
        slow = "count(any(i * j % 1_000_003 == 1_000_002 - i for j in 0..999_999) for i in 0..999_999)"
        self.write(f"const SLOW = {slow}\n{GOOD}", "specs/a.vet")
        self.write(GOOD, "specs/b.vet")
        report = json.loads(self.run_here("check", "specs", "--timeout=0.5", "--format=json", code=3).stdout)
        self.assertEqual(report["files"][0]["result"], "incomplete")
        self.assertEqual(len(report["files"]), 2)

    def test_one_bad_file_does_not_mark_a_sarif_run_as_failed(self):
        self.write(BAD, "specs/bad.vet")
        self.write(BROKEN, "specs/broken.vet")
        run, = json.loads(self.run_here("check", "specs", "-DTOP=2", "--format=sarif", code=2).stdout)["runs"]
        self.assertTrue(run["invocations"][0]["executionSuccessful"])
        self.assertEqual([result["ruleId"] for result in run["results"]], ["small", "invalid-model"])
        self.assertIn("-D TOP=2", run["results"][0]["message"]["text"])

    def test_mermaid_gets_only_what_it_renders(self):
        ring = "const N = 0\nvar {0}: 0..N\naction up {{ {0} = ({0} + 1) % (N + 1) }}\n"
        self.write(ring.format("n"))
        self.assertEqual(self.run_here("graph", "model.vet", "--format=mermaid", "-DN=499").stdout.count("-->"), 500)
        for name, last, reason in ("n", 500, "501 edges"), ("n" * 150, 299, "stops at 50,000"):
            self.write(ring.format(name))
            run = self.run_here("graph", "model.vet", "--format=mermaid", f"-DN={last}", code=3)
            self.assertEqual(run.stdout, "")
            self.assertRegex(run.stderr, f"{reason}.*\n.*--view.*--format dot")

    def test_graphviz_obeys_the_limits(self):
        self.write(GOOD)
        self.environment["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        greedy = "#!/usr/bin/env python3\nimport sys\nsys.stdin.read()\ntry:\n    bytearray(900 << 20)\n" \
                 "except MemoryError:\n    sys.exit('out of memory')\n"
        for script, limit, reason in [("#!/bin/sh\nsleep 1000\n", "--timeout=1", "time limit"),
                                      (greedy, "--max-memory=800M", "memory limit")]:
            self.write(script, "bin/dot").chmod(0o755)
            page = self.run_here("check", "model.vet", "--format=html", limit).stdout
            self.assertRegex(page, f"There is no diagram: .*{reason}")


class Outputs(ReportCase):
    def assert_kept(self, name, *arguments):
        before = (self.folder / name).read_bytes()
        self.assertIn("would replace this input", self.run_here(*arguments, code=2).stderr)
        self.assertEqual((self.folder / name).read_bytes(), before)

    def test_no_command_replaces_a_model_or_an_import_under_any_name(self):
        base = self.write(DRIVEN, "base.vet")
        self.write('import "base.vet"\n')
        (self.folder / "soft").symlink_to("base.vet")
        (self.folder / "here").symlink_to(".")
        os.link(base, self.folder / "hard")
        for command in "check", "walk", "graph", "mutate", "diff model.vet", "test":
            program = ["--", "true"] if command == "test" else []
            for output in "model.vet", base, "soft", "hard", "here/./base.vet":
                with self.subTest(command, output=output):
                    self.assert_kept(output, *command.split(), "model.vet", "-o", output, *program)

    def test_a_test_replaces_neither_its_program_nor_its_trace_nor_the_seed_log(self):
        self.write(DRIVEN)
        self.write("{}", "data")
        self.write("#!/bin/sh\n", "bin/oven").chmod(0o755)
        self.environment["PATH"] = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        self.assert_kept("bin/oven", "test", "model.vet", "-o", "bin/oven", "--", "oven")
        for rest in "--replay=data -- true", "-- cat data", "-- oven --settings=data":
            self.assert_kept("data", "test", "model.vet", "-o", "data", *rest.split())
        self.assert_kept("data", "test", "model.vet", "-o", "data", "--", "sh", "-c", "oven <data")
        program = self.program(COUNTING)
        self.run_here("test", "model.vet", "--", *program, "data")
        log = "state/vervet/seeds.jsonl"
        for name in "model.vet", "data", log:
            self.assert_kept(name, "test", "--seed=last", "-o", name)
        self.assert_kept(log, "seeds", "-o", log)

    def test_a_folder_that_cannot_be_written_or_read_is_named(self):
        self.write(GOOD, "specs/good.vet")
        # In a user namespace of its own, even root has to obey the permissions.
        wrapper = self.namespace("-U") if os.geteuid() == 0 else []
        for name, mode in ("out", 0o555), ("specs/closed", 0), ("specs/dim", 0o444):
            self.write("", f"{name}/inner/notes.txt")
            (self.folder / name).chmod(mode)
            self.addCleanup((self.folder / name).chmod, 0o755)
        run = self.run_here("check", "specs/good.vet", "-o", "out/report", code=2, wrapper=wrapper)
        self.assertRegex(run.stderr, "cannot write in the folder .*/out': Permission denied")
        run = self.run_here("check", "specs", code=2, wrapper=wrapper)
        self.assertRegex(run.stdout, r"error +specs/closed .*denied\nerror +specs/dim/inner .*denied\nholds")

    def test_a_file_that_is_mounted_on_its_own_is_written(self):
        self.write(GOOD)
        outside = self.write("old " * 1000, "outside")
        self.write("", "inside")
        mount = [*self.namespace("-Urm"), "sh", "-c", 'mount --bind outside inside && exec "$@"', "sh"]
        self.run_here("check", "model.vet", "--format=json", "-o", "inside", wrapper=mount)
        self.assertEqual(json.loads(outside.read_text())["result"], "holds")

    def namespace(self, options):
        if subprocess.run(["unshare", options, "true"], capture_output=True, check=False).returncode != 0:
            self.skipTest("this system allows no user namespaces")
        return ["unshare", options]
