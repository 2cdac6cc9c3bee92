#!/usr/bin/env python3
"""How many states fit under a limit on memory, and how much speed the compact store costs.

usage: bench_memory.py [countdown] [twins] [billions]     (default: countdown and twins)

`billions` searches more than 2^31 states, which needs 8 GiB of memory and 10 GB of disk.
"""
import json
import sys
import tempfile
from pathlib import Path

from bench_twins import write_twin
from harness import ROOT, VERVET, heading, measure, require, row

# Each is the least of its family with 50 million states. The search of a much larger one stops at this many.
TWINS = [("commit", 10), ("philosophers", 15), ("filter", 6), ("pipeline", 10)]
MOST_STATES = 65_000_000
SIDE = 47_000
GRID = f"""var x: 0..{SIDE - 1}
var y: 0..{SIDE - 1}
action right when x < {SIDE - 1} {{ x += 1 }}
action up when y < {SIDE - 1} {{ y += 1 }}
final corner: x == {SIDE - 1} and y == {SIDE - 1}
"""
COLUMNS = "states", "with memory to spare", "`--max-memory`", "under that limit", "bytes a state", "speed"


def check(model, *options):
    run = measure(VERVET, "check", model, "--threads", 1, "--reduction", "off", "--format", "json", *options,
                  codes=(0, 3))
    return run, json.loads(run.output)


def cell(run):
    return f"{run.cpu_seconds:.1f} s, {run.megabytes:,.0f} MB"


def fixed_bytes(model):
    """What the program takes with next to no states, and what it sets aside for the optimiser and the report."""
    return check(model, "--max-states", 1000)[0].peak_bytes + (24 << 20)


def compare(name, model, mebibytes_for, *options):
    usual, expected = check(model, *options)
    fixed = fixed_bytes(model)
    mebibytes = mebibytes_for(expected["states"], fixed)
    compact, report = check(model, "--max-memory", f"{mebibytes}M", *options)
    for key in "result", "states", "transitions", "depth":
        require(report[key] == expected[key], f"{name} has {key} {report[key]}, and not {expected[key]}")
    require(compact.peak_bytes <= mebibytes << 20, f"{name} took {compact.megabytes:.0f} MB")
    row(name, report["states"], cell(usual), f"{mebibytes}M", cell(compact),
        f"{((mebibytes << 20) - fixed) / report['states']:.1f}", f"{usual.cpu_seconds / compact.cpu_seconds:.2f}x")


def countdown(_):
    heading("model", *COLUMNS)
    compare("specs/countdown.vet", ROOT / "specs" / "countdown.vet", lambda states, fixed: 660)


def twins(folder):
    heading("model", *COLUMNS)
    for family, size in TWINS:
        compare(f"{family} {size}", write_twin(folder, family, size, "vet"),
                lambda states, fixed: (fixed + 8 * states) >> 20, "--max-states", MOST_STATES)


def billions(folder):
    """Searches of growing size, so that the rates can be compared."""
    heading("a grid", "states", "vervet", "million states a second", "bytes a state")
    model = folder / "grid.vet"
    model.write_text(GRID)
    for most in 100_000_000, 700_000_000, SIDE * SIDE:
        run, report = check(model, "--max-memory", "8G", "--max-states", most)
        require(report["states"] == most, f"the search ended at {report['states']} states")
        require((report["result"] == "holds") == (most == SIDE * SIDE), f"the result is {report['result']}")
        row(f"{SIDE:,} by {SIDE:,}", most, cell(run), f"{most / run.cpu_seconds / 1e6:.1f}",
            f"{run.peak_bytes / most:.1f}")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (countdown, twins, billions)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or ["countdown", "twins"]:
            PARTS[name](Path(scratch))
