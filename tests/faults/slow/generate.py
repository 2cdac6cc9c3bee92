"""usage: generate.py {actions,flags} N

actions  a .vet chain of N states, each with an action of its own
flags    a GraphWalker shop with N pages. Each sets or clears a flag, and has an edge that needs it and the two
         before it. One edge needs every flag, so the last goal lies among 2^N states.
"""
import json
import sys

kind, n = sys.argv[1], int(sys.argv[2])
if kind == "actions":
    print(f"var x: 0..{n}\nfinal done: x == {n}")
    print("\n".join(f"action a{i} when x == {i} {{ x = {i + 1} }}" for i in range(n)))
else:
    edges = [("Finish", "Home", "Home", " && ".join(f"f{i}" for i in range(n)), "")]
    for i in range(n):
        page, needs = f"Page{i}", " && ".join(f"f{j}" for j in range(max(0, i - 2), i + 1))
        edges += [(f"Open{i}", "Home", page, "", ""), (f"Accept{i}", page, "Home", "", f"f{i} = true;"),
                  (f"Decline{i}", page, "Home", "", f"f{i} = false;"), (f"Review{i}", page, page, needs, "")]
    print(json.dumps({"models": [{
        "name": "Shop", "startElementId": "Home", "actions": [f"f{i} = false;" for i in range(n)],
        "vertices": [{"id": v, "name": f"v_{v}"} for v in ["Home", *(f"Page{i}" for i in range(n))]],
        "edges": [{"id": e, "name": f"e_{e}", "sourceVertexId": a, "targetVertexId": b, "guard": g,
                   "actions": [s] if s else []} for e, a, b, g, s in edges]}]}))
