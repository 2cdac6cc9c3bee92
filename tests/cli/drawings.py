"""Makes GraphWalker drawings, and runs them by GraphWalker's rules with none of the product's code."""
import json
import re
from xml.etree import ElementTree
from xml.sax.saxutils import escape


def model(edges, name="M", start="a", actions=(), **vertices):
    """Each edge is (source, target) or (source, target, guard, action, …). Keywords give more fields to vertices."""
    ids = sorted({end for edge in edges for end in edge[:2] if end} | set(vertices))
    return {"name": name, "startElementId": start, "actions": list(actions),
            "vertices": [{"id": vertex, "name": f"v_{vertex}", **vertices.get(vertex, {})} for vertex in ids],
            "edges": [{"id": f"e{index}", "name": f"e_{index}", "sourceVertexId": source, "targetVertexId": target,
                       "guard": "".join(scripts[:1]), "actions": scripts[1:]}
                      for index, (source, target, *scripts) in enumerate(edges)]}


def graphml(nodes, edges):
    """A yEd file, from a label for each node and (source, target, label) for each edge."""
    return ('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns:y="http://www.yworks.com/xml/graphml"><graph>\n'
            + "".join(f'<node id="n{index}"><data><y:ShapeNode><y:NodeLabel>{escape(label)}</y:NodeLabel>'
                      "</y:ShapeNode></data></node>\n" for index, label in enumerate(nodes))
            + "".join(f'<edge id="e{index}" source="n{source}" target="n{target}"><data><y:PolyLineEdge><y:EdgeLabel>'
                      f"{escape(label)}</y:EdgeLabel></y:PolyLineEdge></data></edge>\n"
                      for index, (source, target, label) in enumerate(edges))
            + "</graph></graphml>\n")


def read_models(path):
    if path.suffix == ".json":
        return [{"name": path.stem, **entry} for entry in json.loads(path.read_text(encoding="utf-8"))["models"]]
    drawn = {"name": path.stem, "actions": [], "vertices": [], "edges": []}
    for node in (*ElementTree.parse(path).iterfind(".//{*}node"), *ElementTree.parse(path).iterfind(".//{*}edge")):
        label = " ".join(part.text or "" for part in node.iter() if part.tag.endswith(("NodeLabel", "EdgeLabel")))

        def part(pattern):
            return "".join(re.findall(pattern, label))

        drawn["actions"].append(part(r"INIT:(.*)"))
        drawn["edges" if node.get("source") else "vertices"].append({
            "id": node.get("id"), "sharedState": part(r"SHARED:(\w+)"), "guard": part(r"\[(.*)\]"),
            "actions": [part(r"/(.*)")], "sourceVertexId": node.get("source"), "targetVertexId": node.get("target")})
    return [drawn]


def to_python(script):
    for pattern, text in ((r"global\.", ""), ("&&", " and "), (r"\|\|", " or "), ("!(?!=)", " not "), (r"\+\+", "+= 1"),
                          ("--", "-= 1"), (r"\btrue\b", "True"), (r"\bfalse\b", "False")):
        script = re.sub(pattern, text, script)
    return script.strip(" ;")


class Machine:
    """Follows the steps of an AltWalker file, and raises an error at any that GraphWalker could not take."""

    def __init__(self, models):
        self.scopes = {None: {}, **{entry["name"]: {} for entry in models}}
        self.elements = {(entry["name"], element["id"]): element for entry in models
                         for element in entry["vertices"] + entry["edges"]}
        self.starts = [(entry["name"], entry.get("startElementId")) for entry in models]
        for entry in models:
            self.act(entry["name"], entry)

    def scope(self, name, script):
        return self.scopes[None if "global." in script else name]

    def act(self, name, element):
        for script in element.get("actions") or []:
            exec(to_python(script), {}, self.scope(name, script))

    def can_follow(self, last, key):
        """Whether an edge or a jump leads from one element to the other. If not, the walk must go on to a start."""
        before, element = self.elements.get(last, {}), self.elements[key]
        if last and last[0] == key[0]:
            return key[1] == before.get("targetVertexId") or last[1] == element.get("sourceVertexId")
        return bool(element.get("sharedState")) and element["sharedState"] == before.get("sharedState")

    def run(self, steps):
        """Returns the edges taken, as pairs of a model's name and an id."""
        edges, last = [], None
        for step in steps:
            name, _ = key = step["modelName"], step["id"]
            element, before = self.elements[key], self.elements.get(last)
            if key in self.starts and not self.can_follow(last, key):
                assert not before or not before.get("targetVertexId"), f"{last} does not lead to the start {key}"
                del self.starts[:self.starts.index(key) + 1]
                before = last = None
            if element.get("targetVertexId"):
                edges.append(key)
                guard = element.get("guard") or "true"
                assert not last or last == (name, element["sourceVertexId"]), f"{key} does not leave {last}"
                assert not last or eval(to_python(guard), {}, self.scope(name, guard)), f"{guard} is false at {key}"
            elif before and before.get("targetVertexId"):
                assert key == (last[0], before["targetVertexId"]), f"{last} does not lead to {key}"
            elif before:
                assert name != last[0] and element["sharedState"] == before["sharedState"] != "", f"no jump to {key}"
            self.act(name, element)
            last = key
        assert not self.elements[last].get("targetVertexId"), "a walk ends on a vertex"
        return edges
