"""`vervet check` on several files, and its reports for CI servers."""
import json
import re
import shutil
import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from urllib.parse import unquote

from support import ROOT, VERVET, Case, vervet

COUNTER = "const TOP = 3\nvar n: 0..TOP\naction up when n < TOP { n += 1 }\naction reset { n = 0 }\n"
GOOD = COUNTER + "invariant bounded: n <= TOP\n"
BAD = COUNTER + "invariant small: n < 2\n"
VACUOUS = COUNTER + "invariant idle: n > TOP implies false\n"
BROKEN = "var n: 0..3\naction up { m = 1 }\n"
ENDLESS = "var n: 0..4_000_000_000\naction up { n += 1 }\n"
AWKWARD = "a \"b\" <i>&amp; 'é' | `x` [y](z) {0} ]]> \x01"


class Gate(Case):
    def run_here(self, *arguments, code):
        run = vervet("check", *arguments, cwd=self.folder)
        self.assertEqual(run.returncode, code, run.stdout + run.stderr)
        return run

    def results(self, *arguments, code):
        report = json.loads(self.run_here(*arguments, "--format", "json", code=code).stdout)
        return {entry["file"]: entry["result"] for entry in report["files"]}

    def specs(self, **texts):
        for name, text in texts.items():
            self.write(text, f"specs/{name}.vet")


class Json(Gate):
    def test_it_says_why_a_symmetric_type_was_not_reduced(self):
        model = "type C = symmetric(2)\nvar last: optional C\naction clear { last = none }\n"
        self.assertNotIn("unreduced", self.check(self.write(model + "action pick(c: C) { last = c }")))
        [reason] = self.check(self.write(model + "action pick { for c in C { last = c } }"))["unreduced"]
        self.assertRegex(reason, r"model.vet:4\b.*'C'")


class Folders(Gate):
    def test_the_worst_result_is_the_exit_code_and_hides_no_other(self):
        wanted = {}
        for name, text, result, code in [("e", GOOD, "holds", 0), ("d/deep", VACUOUS, "vacuous", 4),
                                         ("c", ENDLESS, "incomplete", 3), ("b", BAD, "violated", 1),
                                         ("a", BROKEN, "error", 2)]:
            self.write(text, f"specs/{name}.vet")
            wanted = {f"specs/{name}.vet": result, **wanted}
            self.assertEqual(list(self.results("specs", "--max-states=100", code=code).items()), list(wanted.items()))
            text = self.run_here("specs", "--max-states=100", code=code).stdout
            self.assertEqual({path: word for word, path in re.findall(r"^(\w+) +(specs/\S+)", text, re.M)}, wanted)
            self.assertTrue(text.splitlines()[-1].startswith(result + ":"))

    def test_a_folder_without_specs_is_no_pass(self):
        self.write("", "empty/notes.txt")
        self.specs(good=GOOD)
        self.assertIn("empty: error: there is no .vet file", self.run_here("empty", code=2).stderr)
        self.assertEqual(self.results("empty", "specs", "lost.vet", code=2),
                         {"empty": "error", "specs/good.vet": "holds", "lost.vet": "error"})

    def test_links_are_followed_and_each_file_is_checked_once(self):
        self.specs(good=GOOD)
        self.write(BAD, "other/bad.vet")
        (self.folder / "specs/loop").symlink_to(".")
        (self.folder / "specs/more").symlink_to("../other")
        self.assertEqual(self.results("specs", "./specs/good.vet", "specs", code=1),
                         {"specs/good.vet": "holds", "specs/more/bad.vet": "violated"})

    def test_a_name_need_only_be_in_one_file(self):
        self.specs(bad=BAD, other="var b: bool\naction flip { b = not b }\n")
        self.assertEqual(set(self.results("specs", "-DTOP=1", code=0).values()), {"holds"})
        self.assertEqual(list(self.results("specs", "--property=small", code=1).values()), ["violated", "skipped"])
        self.assertIn("-D TIP", self.run_here("specs", "-DTIP=1", code=2).stderr)
        self.assertIn("did you mean 'small'", self.run_here("specs", "--property=smal", code=2).stderr)

    def test_only_an_imported_library_is_skipped(self):
        self.specs(types="type Digit = 0..9\n", user='import "types.vet"\n' + GOOD)
        self.assertEqual(list(self.results("specs", code=0).values()), ["skipped", "holds"])
        self.specs(unfinished="")
        self.assertEqual(self.results("specs", code=1)["specs/unfinished.vet"], "violated")

    def test_drawings_form_one_model(self):
        for name in "ab":
            vertices = [{"id": f"{name}0", "name": f"hub_{name}", "sharedState": "hub"}]
            edges = [{"id": f"{name}1", "name": name, "sourceVertexId": f"{name}0", "targetVertexId": f"{name}0"}]
            start = {"startElementId": "a0"} if name == "a" else {}
            model = {"name": name, "vertices": vertices, "edges": edges, **start}
            self.write(json.dumps({"models": [model]}), f"{name}.json")
        self.specs(good=GOOD)
        self.assertEqual(self.results("a.json", "specs", "b.json", "--deadlock=off", code=0),
                         {"a.json, b.json": "holds", "specs/good.vet": "holds"})

    def test_an_ending_in_capitals_is_not_passed_over(self):
        self.specs(good=GOOD)
        self.write(BAD, "specs/BAD.VET")
        self.assertEqual(self.results("specs", code=1)["specs/BAD.VET"], "violated")

    def test_fail_fast_leaves_the_rest_undecided(self):
        self.specs(a=BAD, b=GOOD)
        self.assertEqual(list(self.results("specs", "--fail-fast", code=1).values()), ["violated", "incomplete"])

    def test_an_interrupt_still_writes_the_report(self):
        self.specs(a=BAD, b=ENDLESS, c=GOOD)
        with subprocess.Popen([VERVET, "check", "specs", "--report=json=out.json"], cwd=self.folder,
                              stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(60), 1)
        files = json.loads((self.folder / "out.json").read_text())["files"]
        self.assertEqual([entry.get("not_finished") for entry in files[1:]], ["interrupted"] * 2)

    def test_expect_violated_passes_only_while_it_is(self):
        self.specs(shown=COUNTER + "expect violated invariant small: n < 2\n")
        for top, code in (3, 0), (1, 1):
            self.run_here("specs", f"-DTOP={top}", "--report=junit=j", "--report=sarif=s", code=code)
            self.assertEqual(len(ElementTree.parse(self.folder / "j").findall(".//failure")), code)
            self.assertEqual(len(json.loads((self.folder / "s").read_text())["runs"][0]["results"]), code)


class Reports(Gate):
    def test_files_are_written_and_text_is_printed(self):
        self.specs(bad=BAD)
        run = self.run_here("specs", "--format=junit", "-o", "j", "--report=markdown=m", "--report=text=t", code=1)
        self.assertIn("violated  small", run.stdout)
        self.assertEqual((self.folder / "t").read_text(), run.stdout)
        self.assertIn("<failure", (self.folder / "j").read_text())
        self.assertIn("small is violated after 2 steps", (self.folder / "m").read_text())

    def test_a_report_replaces_no_input_and_no_other_report(self):
        self.write(COUNTER, "counter.vet")
        self.specs(good='import "../counter.vet"\n')
        for options in (["-o", "specs/good.vet"], ["--report=junit=counter.vet"], ["--report=pdf=x"], ["--view=n"],
                        ["--report=junit=x", "--report=sarif=./x"], ["--report=junit=no/such"], ["--report=junit"]):
            self.assertEqual(self.run_here("specs", *options, code=2).stdout, "")
        self.assertEqual((self.folder / "counter.vet").read_text(), COUNTER)

    def test_a_report_replaces_no_import_of_a_broken_file(self):
        self.write(COUNTER, "counter.vet")
        self.specs(good=GOOD, broken='var ( import "../counter.vet"\n')
        for option in ("--output=counter.vet", "--report=junit=counter.vet"):
            self.assertIn("would replace this input", self.run_here("specs", option, code=2).stderr)
        self.assertEqual((self.folder / "counter.vet").read_text(), COUNTER)

    def test_a_full_disk_costs_only_its_own_report(self):
        self.specs(good=GOOD)
        run = self.run_here("specs", "--report=junit=/dev/full", "--report=json=j", code=2)
        self.assertIn("No space left", run.stderr)
        self.assertEqual(json.loads((self.folder / "j").read_text())["result"], "holds")

    def test_junit_has_a_case_for_each_property(self):
        self.specs(bad=BAD, broken=BROKEN, endless=ENDLESS, vacuous=VACUOUS)
        root = ElementTree.fromstring(self.run_here("specs", "--format=junit", "--max-states=50", code=2).stdout)
        problems = [(case.get("classname")[6:-4], case.get("name"), problem.tag, problem.get("type"))
                    for case in root.iter("testcase") for problem in case]
        self.assertEqual(problems, [("bad", "small", "failure", "violated"),
                                    ("broken", "is a valid model", "error", "incomplete"),
                                    ("endless", "deadlock", "error", "incomplete"),
                                    ("endless", "errors", "error", "incomplete"),
                                    ("vacuous", "idle", "failure", "vacuous")])
        for group in [root, *root]:
            for total, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
                self.assertEqual(int(group.get(total)), len(group.findall(f".//{tag}")))
        self.assertEqual(root.get("tests"), "9")
        self.assertRegex(root.find(".//failure").text, r"2  up +n = 2")

    def test_sarif_points_at_the_property_and_flows_through_the_actions(self):
        log = json.loads(vervet("check", ROOT / "specs/microwave.vet", "-DBORROW_BUG=true", "--format=sarif").stdout)
        self.assertEqual(log["version"], "2.1.0")
        run, = log["runs"]
        result, = run["results"]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"])

        def line_at(location):
            place = location["physicalLocation"]
            self.assertNotRegex(place["artifactLocation"]["uri"], r"^/|:|\.\.")
            return (ROOT / place["artifactLocation"]["uri"]).read_text().splitlines()[place["region"]["startLine"] - 1]

        self.assertIn("step tick_takes_one_second", line_at(result["locations"][0]))
        steps = result["codeFlows"][0]["threadFlows"][0]["locations"][1:]
        self.assertEqual([re.match(r"action (\w+)", line_at(step["location"]))[1] for step in steps],
                         ["press"] * 4 + ["start", "tick"])

    def test_sarif_places_what_has_no_line_of_its_own(self):
        self.specs(a=BROKEN, b="var n: 0..1\naction up {\n  n += 1\n}\n", c="var b: bool\n\naction on { b = true }\n")
        results = json.loads(self.run_here("specs", "--format=sarif", code=2).stdout)["runs"][0]["results"]
        self.assertEqual([(result["ruleId"], result["locations"][0]["physicalLocation"]["region"]["startLine"])
                          for result in results if result["level"] == "error"],
                         [("invalid-model", 2), ("errors", 3), ("deadlock", 3)])

    def test_a_long_trace_keeps_its_ends(self):
        self.specs(long=COUNTER + "invariant small: n < TOP\n")
        self.run_here("specs", "-DTOP=50000", "--report=sarif=s", "--report=markdown=m", "--report=junit=j", code=1)
        for name in "smj":
            text = (self.folder / name).read_text()
            self.assertIn("n = 50000", text)
            self.assertLess(len(text), 500_000)

    def test_text_stays_text(self):
        name = f"specs/{AWKWARD}.vet"
        self.write(f'var größe: 0..3\naction zähle {{ größe += 1; assert größe < 2, "``` <b>{{1}}</b> &" }}\n'
                   f"/// {AWKWARD[:-2]}\ninvariant völlig: größe < 1\n", name)
        self.run_here("specs", "--report=junit=j", "--report=sarif=s", "--report=markdown=m", code=1)

        subprocess.run(["xmllint", "--noout", self.folder / "j"], check=True)
        root = ElementTree.parse(self.folder / "j")
        self.assertEqual(root.find("testsuite").get("name"), name.replace("\x01", "\\x01"))
        self.assertIn("``` <b>{1}</b> &", root.find(".//testcase[@name='errors']/failure").get("message"))

        results = json.loads((self.folder / "s").read_text())["runs"][0]["results"]
        uri = results[-1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertRegex(uri, r"^[A-Za-z0-9%/._~-]+$")
        self.assertEqual((unquote(uri), results[-1]["ruleId"]), (name, "völlig"))
        self.assertIn("``` <b>{1}</b> &", results[1]["message"]["text"].format())

        prose = re.sub(r"^(`{3,})text\n.*?^\1\n", "", (self.folder / "m").read_text(), flags=re.M | re.S)
        self.assertNotRegex(re.sub(r"\\.", "", prose), r"[<>`\[\]\x01]")
        for table in re.findall(r"(?:^\|.*\n)+", prose, re.M):
            self.assertEqual(len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}), 1, table)


class CMakeFunction(Gate):
    def configure(self, call):
        shutil.rmtree(self.folder / "build", ignore_errors=True)
        self.write(f'cmake_minimum_required(VERSION 3.25)\nproject(user NONE)\nenable_testing()\n'
                   f'include("{ROOT}/cmake/VervetSpecs.cmake")\n{call}\n', "CMakeLists.txt")
        return subprocess.run(["cmake", "-G", "Ninja", "-B", "build", f"-DVERVET_EXECUTABLE={VERVET}"], cwd=self.folder,
                              capture_output=True, text=True, check=False)

    def test_each_spec_is_a_test(self):
        self.specs(**{"good": GOOD, "deep/is bad": BAD, "left_out": BROKEN})
        run = self.configure("vervet_add_specs(specs EXCLUDE left_ REPORT_DIR reports)\n"
                             'vervet_add_specs("specs/deep/is bad.vet" PREFIX tiny. DEFINES TOP=1 '
                             'MIN_SCORE 100 OPTIONS --deadlock off)')
        self.assertEqual(run.returncode, 0, run.stderr)
        output = subprocess.run(["ctest", "-L", "vervet"], cwd=self.folder / "build", capture_output=True, text=True,
                                check=False).stdout
        self.assertEqual(dict(re.findall(r"#\d: (.*?) \.+[ *]*(\w+)", output)),
                         {"spec.deep.is bad": "Failed", "spec.good": "Passed", "tiny.is bad": "Passed",
                          "tiny.is bad.mutate": "Failed"})
        self.assertIn("bounded", (self.folder / "build/reports/spec.good.xml").read_text())

    def test_no_spec_is_an_error(self):
        self.write("", "specs/notes.txt")
        for path in "specs", "lost.vet":
            self.assertIn("there is no spec at", self.configure(f"vervet_add_specs({path})").stderr)
