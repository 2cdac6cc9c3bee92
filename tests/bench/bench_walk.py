"""Times `vervet walk` at two sizes of each model, and shows how far each cover is from its lower bound."""
import json
import random
import re
import tempfile
from pathlib import Path

from harness import ROOT, SHARED, VERVET, heading, measure, require, row

POWER = """
const LEVELS = 10
var power: 1..LEVELS
action next_power when mode == Setup and seconds_left() == 0 and not door_open { power = power % LEVELS + 1 }
"""
NUMBERS = """
const N = 5000
var i: 0..N-1
action successor { i = (i + 1) % N }
action double { i = 2 * i % N }
action square { i = (i * i + 1) % N }
action third { i = i / 3 }
"""
FORM = """
const N = 10
var last: 0..2
action submit(a: 1..N, b: 1..10, c: 1..10, d: 1..5, e: bool) when a != b { last = (a + b + c + d) % 3 }
"""


def time_cover(name, path, cover, *options, most=None, optimal=False):
    run = measure(VERVET, "walk", path, "--cover", cover, "--format", "summary", *options)
    counts = re.search(r"of ([\d,]+) .* by ([\d,]+) .*\ncost ([\d,]+) .* less(?: than ([\d,]+))?", run.output)
    goals, walks, cost, bound = (int((count or counts[3]).replace(",", "")) for count in counts.groups())
    require(cost <= (most or cost) and (cost == bound or not optimal), f"{name} costs {cost}")
    row(name, cover, goals, walks, cost, bound, f"{run.seconds:.2f}", f"{run.megabytes:.0f}")


def guarded_drawing(vertices):
    """A ring with as many chords, of which some test or set three flags and a counter."""
    dice = random.Random(1)
    ends = [(index, (index + 1) % vertices) for index in range(vertices)]
    ends += [(dice.randrange(vertices), dice.randrange(vertices)) for _ in range(vertices)]
    edges = [{"id": f"e{index}", "sourceVertexId": f"v{source}", "targetVertexId": f"v{target}"}
             for index, (source, target) in enumerate(ends)]
    for edge in edges[vertices:]:
        edge["guard"] = dice.choice(["a", "!b", "c && n > 0", *[""] * 7])
        edge["actions"] = [dice.choice(["a = !a", "b = !b", "c = a", "n++", *[""] * 12])]
    return {"models": [{"startElementId": "v0", "actions": ["a = b = c = false; n = 0"], "edges": edges,
                        "vertices": [{"id": f"v{index}"} for index in range(vertices)]}]}


def main(folder):
    def save(name, text):
        (folder / name).write_text(text)
        return folder / name

    microwave = ROOT / "models" / "microwave.vet"
    larger = save("power.vet", f'import "{microwave}"{POWER}')
    numbers = save("numbers.vet", NUMBERS)
    heading("model", "cover", "goals", "walks", "cost", "lower bound", "seconds", "MB")
    time_cover("microwave", microwave, "states", most=63_500)
    time_cover("microwave, 10x", larger, "states", most=635_000)
    time_cover("microwave", microwave, "transitions", optimal=True)
    time_cover("microwave, 10x", larger, "transitions", optimal=True)
    time_cover("microwave", microwave, "pairs")
    time_cover("microwave, walks of 50", microwave, "transitions", "--max-length", 50)
    time_cover("microwave by mode and door", microwave, "transitions", "--view", "mode, door_open")
    time_cover("numbers to 5,000", numbers, "transitions", most=37_179, optimal=True)
    time_cover("numbers to 50,000", numbers, "transitions", "-D", "N=50000", optimal=True)
    form = save("form.vet", FORM)
    for size in (10, 100):
        time_cover(f"a form of {size},000 inputs", form, "pairwise", "-D", f"N={size}")
        time_cover("the same, through a view", form, "transitions", "--view", "last == 0", "-D", f"N={size}")
    time_cover("two-phase commit of 6", ROOT / "models" / "commit.vet", "transitions", "-D", "N=6", optimal=True)
    for vertices in (200, 2000):
        time_cover("guarded drawing", save("drawing.json", json.dumps(guarded_drawing(vertices), indent=1)), "actions")
    for name, optimum in (("gw-graph178.graphml", 215), ("gw-superlarge.json", 1820)):
        if (SHARED / "graphwalker").exists():
            time_cover(name, SHARED / "graphwalker" / name, "actions", "--restart-cost", 1000000, most=optimum)

    heading("the microwave's transition cover as", "seconds", "MB of memory")
    for kind in ("text", "json", "markdown", "doctest"):
        run = measure(VERVET, "walk", microwave, "--cover", "transitions", "--format", kind)
        row(kind, f"{run.seconds:.2f}", f"{run.megabytes:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
