"""The reduction by symmetry, and searches of awkward shapes, each at two sizes. All on one thread."""
import json
import math
import tempfile
from pathlib import Path

from harness import ROOT, VERVET, heading, measure, require, row

PAIRS = """const N = 2
type P = symmetric(N)
var mate: array[P] of optional P
action pair(p: P, q: P) when p != q and mate[p] == none and mate[q] == none { mate[p] = q; mate[q] = p }
action part(p: P) when mate[p] != none { mate[mate[p]] = none; mate[p] = none }
"""
DIGRAPHS = """const N = 2
type P = symmetric(N)
var edge: array[P] of array[P] of bool
action add(p: P, q: P) { edge[p][q] = true }
final any_graph: true
"""
CHAIN = "const N = 2\nvar x: 1..N\naction on when x < N { x += 1 }\nfinal end: x == N\n"
CUBE = "const N = 2\nvar at: array[3] of 1..N\naction on(i: 0..2) when at[i] < N { at[i] += 1 }\nfinal end: true\n"
PROPERTIES = "".join(f"invariant p{i}: at[0] + at[1] * {i} != -at[2]\n" for i in range(500))


def commit_orbits(workers):
    """Undecided or aborted, the workers are a multiset of 4 or of 6 local states; committed, of 2."""
    return math.comb(workers + 3, 3) + math.comb(workers + 5, 5) + workers + 1


def run(name, model, size, states, *options, code=0):
    result = measure(VERVET, "check", model, f"-DN={size}", "--threads", 1, "--reduction", "off", "--format", "json",
                     *options, codes=(code,))
    # A long trace may follow the counts.
    counts = json.loads(result.output.split(',"properties"')[0] + "}")
    require(counts["states"] == states, f"{name}, N={size}: {counts['states']} states")
    row(name, size, states, f"{result.seconds:.3f}", f"{result.seconds / counts['transitions'] * 1e9:,.0f}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        def model(text):
            path = Path(folder) / "model.vet"
            path.write_text(text, encoding="utf-8")
            return path

        heading("with symmetry", "N", "orbits", "seconds", "ns a transition")
        for size in (12, 24):
            run("two-phase commit", ROOT / "models" / "commit.vet", size, commit_orbits(size))
        for size, graphs in ((4, 3_044), (5, 291_968)):
            run("all relations", model(DIGRAPHS), size, graphs)
        for size in (16, 32):
            run("pairs, which all tie", model(PAIRS), size, size // 2 + 1)

        heading("search", "N", "states", "seconds", "ns a transition")
        for size in (100_000, 1_000_000):
            run("a chain, one state wide", model(CHAIN), size, size)
            run("and its trace, as JSON", model(CHAIN + "invariant short: x < N\n"), size, size, code=1)
        for size in (46, 100):
            run("a cube", model(CUBE), size, size**3)
            run("depth first", model(CUBE), size, size**3, "--search", "dfs")
            run("with 500 invariants", model(CUBE + PROPERTIES), size, size**3)


if __name__ == "__main__":
    main()
