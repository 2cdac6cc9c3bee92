"""Times `vervet walk` at two sizes of each model, and shows how far each cover is from its lower bound."""
import itertools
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


def time_array(save, name, sizes, most=None, strength=2, guard="true"):
    """Counts the combinations in the rows themselves, and requires a second run to give the same rows."""
    parameters = ", ".join(f"p{index}: 0..{size - 1}" for index, size in enumerate(sizes))
    path = save("array.vet", f"var unused: bool\naction go({parameters}) when {guard} {{}}\n")
    suites = [path.with_name(f"array{index}.json") for index in range(2)]
    runs = [measure(VERVET, "walk", path, "--cover", "pairwise", "--strength", strength, "--seed", 1,
                    "--format", "json", "--output", suite) for suite in suites]
    require(suites[0].read_text() == suites[1].read_text(), f"{name} has other rows on another run")
    report = json.loads(suites[0].read_text())
    columns = list(zip(*(step["args"].values() for walk in report["walks"] for step in walk["steps"])))
    met = sum(len(set(zip(*group))) for group in itertools.combinations(columns, strength))
    rows = report["steps"]
    require(met == report["goals"] and rows <= (most or rows), f"{name} has {met} combinations in {rows} rows")
    run = min(runs, key=lambda each: each.seconds)
    row(name, strength, met, rows, f"{run.seconds:.2f}", f"{run.megabytes:.0f}")


def time_arrays(save):
    heading("values^parameters", "strength", "combinations", "rows", "seconds", "MB")
    time_array(save, "3^4", [3] * 4, most=9)
    time_array(save, "3^13", [3] * 13, most=15)
    time_array(save, "4^15 3^17 2^29", [4] * 15 + [3] * 17 + [2] * 29, most=31)
    time_array(save, "4 3^39 2^35", [4] + [3] * 39 + [2] * 35, most=22)
    time_array(save, "2^100", [2] * 100, most=11)
    time_array(save, "10^20", [10] * 20, most=195)
    time_array(save, "3^400", [3] * 400)
    time_array(save, "3^400, no two neighbours equal", [3] * 400,
               guard=" and ".join(f"p{index} != p{index + 1}" for index in range(399)))
    time_array(save, "2^100", [2] * 100, strength=3)
    time_array(save, "2^25", [2] * 25, strength=6)


def flag_drawing(count):
    """A page for each flag, with edges that set, clear and need it, and one edge that needs them all."""
    flags = [f"f{index}" for index in range(count)]
    edges = [("home", "home", " && ".join(flags), "")]
    for flag in flags:
        edges += [("home", flag, "", ""), (flag, "home", "", f"{flag} = true"), (flag, "home", "", f"{flag} = false"),
                  (flag, flag, flag, "")]
    return {"models": [{"startElementId": "home", "actions": [f"{flag} = false" for flag in flags],
                        "vertices": [{"id": name} for name in ["home", *flags]],
                        "edges": [{"id": f"e{index}", "sourceVertexId": source, "targetVertexId": target,
                                   "guard": guard, "actions": [action]}
                                  for index, (source, target, guard, action) in enumerate(edges)]}]}


def flag_model(count):
    lines = [f"var f{index}: bool\naction flip{index} {{ f{index} = not f{index} }}" for index in range(count)]
    return "\n".join([*lines, f"action finish when {' and '.join(f'f{index}' for index in range(count))} {{}}\n"])


def time_guided_covers(save):
    heading("guided search", "cover", "goals", "walks", "cost", "lower bound", "seconds", "MB")
    for count in (40, 100, 200, 400):
        time_cover(f"a drawing with {count} flags", save("flags.json", json.dumps(flag_drawing(count))), "actions")
    for count in (40, 100, 200, 400):
        time_cover(f"a model with {count} flags", save("flags.vet", flag_model(count)), "actions")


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
    time_cover("microwave", microwave, "mutants", most=150)
    time_cover("microwave", microwave, "branches")
    time_cover("microwave", microwave, "refusals")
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

    time_arrays(save)
    time_guided_covers(save)

    heading("the microwave's transition cover as", "seconds", "MB of memory")
    for kind in ("text", "json", "markdown", "doctest"):
        run = measure(VERVET, "walk", microwave, "--cover", "transitions", "--format", kind)
        row(kind, f"{run.seconds:.2f}", f"{run.megabytes:.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
