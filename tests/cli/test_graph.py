"""`vervet graph` as DOT, read back by Graphviz, and as Mermaid."""
import json
import re
import subprocess
import xml.etree.ElementTree as ElementTree

from support import Case, vervet

AWKWARD = "\"q\" \\N <b>x</b> &lt; é | `t` #1; %%{a}%% $$ *"


def drawing(name):
    """A GraphWalker model, whose names may be any text."""
    vertices = [{"id": "a", "name": "v " + name}, {"id": "b", "name": "other"}]
    edges = [{"id": "c", "name": "e " + name, "sourceVertexId": "a", "targetVertexId": "b"},
             {"id": "d", "name": "back", "sourceVertexId": "b", "targetVertexId": "a"}]
    return json.dumps({"models": [{"name": "m", "startElementId": "a", "vertices": vertices, "edges": edges}]})


class Graph(Case):
    def graph(self, *arguments, code=0):
        run = vervet("graph", *arguments)
        self.assertEqual(run.returncode, code, run.stderr)
        return run

    def read(self, *arguments, code=0):
        """The nodes, and each edge as the labels of its source, itself and its target."""
        dot = self.graph(*arguments, code=code).stdout
        graph = json.loads(subprocess.run(["dot", "-Kneato", "-Tdot_json"], input=dot, capture_output=True, text=True,
                                          check=True).stdout)
        labels = [node["label"].replace("\\n", ", ") for node in graph["objects"]]
        edges = [(labels[edge["tail"]], edge["label"], labels[edge["head"]]) for edge in graph["edges"]]
        return graph["objects"], edges

    def test_an_edge_for_each_transition(self):
        for path in "models/jugs.vet", "models/lock.vet", "models/queue.vet":
            report = self.check(path, "--symmetry=off")
            counts = report["states"], report["transitions"]
            nodes, edges = self.read(path)
            self.assertEqual((len(nodes), len(set(edges))), counts)
            self.assertEqual(sum(node.get("peripheries") == "2" for node in nodes), 1)
            mermaid = self.graph(path, "--format=mermaid").stdout
            self.assertEqual((len(re.findall(r"^  s\d+\(", mermaid, re.M)), mermaid.count("-->")), counts)

    def test_edges_lead_where_their_steps_do(self):
        path = self.write("var n: 0..6\naction add(k: 0..4) -> bool when n != 5 { n = (n + k) % 7; return n > 2 }")
        steps = [(n, k, (n + k) % 7) for n in range(7) for k in range(5) if n != 5]
        self.assertCountEqual(self.read(path)[1], [(f"n = {n}", f"add({k}) → {str(after > 2).lower()}", f"n = {after}")
                                                   for n, k, after in steps])
        folded = {}
        for n, k, after in steps:
            folded.setdefault((f"n / 3 = {n // 3}", f"n / 3 = {after // 3}"), set()).add(f"add({k})")
        self.assertCountEqual(self.read(path, "--view", "n / 3")[1],
                              [(source, ", ".join(sorted(calls)) if len(calls) < 4 else "add(…)", target)
                               for (source, target), calls in folded.items()])

    def test_history_is_left_out_unless_the_view_reads_it(self):
        path = self.write("var on: bool\nvar used: bool\naction press { on = not on }\nafter press { used = true }")
        self.assertEqual(len(self.read(path)[0]), 2)
        self.assertEqual(self.read(path, "--view", "used")[1],
                         [("used = false", "press", "used = true"), ("used = true", "press", "used = true")])
        self.graph(path, "--view", "used", "--format=html")

    def test_a_large_graph_suggests_a_view_that_works(self):
        output = self.write("kept", "out.dot")
        run = self.graph("models/microwave.vet", "-o", output, code=3)
        self.assertEqual(output.read_text(), "kept")
        nodes, edges = self.read("models/microwave.vet", "--view", re.search(r"--view '(.*)'", run.stderr)[1])
        self.assertEqual((len(nodes), len(edges)), (5, 16))
        self.assertIn("coarser view", self.graph("models/microwave.vet", "--view=display", code=3).stderr)
        self.graph("models/lock.vet", "--max-nodes=19", code=3)
        self.graph("models/lock.vet", "--max-nodes=20")

    def test_a_graph_with_parts_missing_says_so(self):
        path = self.write("var n: 0..1\naction up { n += 1 }")
        self.assertRegex(self.read(path, code=3)[1][1][2], "^error at .*:2, .*outside 0..1")
        self.assertIn("states are missing", self.graph("models/lock.vet", "--max-states=5", code=3).stderr)
        self.assertIn("the view is an error", self.graph(path, "--view", "1 / n", code=2).stderr)
        self.assertIn("no initial state", self.graph(self.write("init when false {}"), code=4).stderr)

    def test_text_stays_text(self):
        path = self.write(drawing(AWKWARD), "drawing.json")
        svg = subprocess.check_output(["dot", "-Tsvg"], input=self.graph(path).stdout, encoding="utf-8")
        texts = [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]
        self.assertIn("e " + AWKWARD, texts)
        labels = re.findall(r'-->\|"([^"]*)"\| s', self.graph(path, "--format=mermaid").stdout)
        self.assertNotRegex(re.sub(r"#\d+;", "", "".join(labels)), r"[<>&|`#;%$*\\]")
        self.assertIn("e " + AWKWARD, [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels])

    def test_without_graphviz(self):
        run = vervet("graph", "models/lock.vet", "--format=html", env={"PATH": str(self.folder)})
        self.assertEqual((run.returncode, run.stdout), (2, ""))
        self.assertIn("install Graphviz", run.stderr)
        run = vervet("check", "models/jugs.vet", "--format=html", env={"PATH": str(self.folder)})
        self.assertEqual(run.returncode, 1)
        self.assertIn("There is no diagram", run.stdout)
