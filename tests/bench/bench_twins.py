#!/usr/bin/env python3
"""vervet beside SPIN and Rumur on the same state spaces: our whole command against their search alone.

usage: bench_twins.py [safety] [liveness] [wide] [small] [countdown]     (default: all)
"""
import json
import math
import re
import sys
import tempfile
from pathlib import Path

from harness import CLANG, ROOT, SHARED, VERVET, heading, measure, require, row
from rumur import run_rumur

# With each, a depth-first stack that is just large enough for SPIN, which clears all that it is given.
SAFETY = [("commit", 9, 10_000), ("philosophers", 12, 4_000_000), ("filter", 5, 10_000_000),
          ("pipeline", 8, 6_000_000)]
LIVENESS = [("philosophers", 12, 10_000_000), ("filter", 5, 10_000_000), ("pipeline", 7, 3_000_000)]
COMPILE = [CLANG, "-O3", "-march=native", "-w"]


def write_twin(folder, family, size, language, *live):
    path = folder / f"{family}.{language}"
    path.write_text(measure(sys.executable, SHARED / "bench" / "twins.py", family, size, language, *live).output)
    return path


def run_vervet(model, threads, repeat=3):
    run = measure(VERVET, "check", model, "--threads", threads, "--reduction", "off", "--format", "json",
                  repeat=repeat)
    return run, json.loads(run.output)["states"]


def run_spin(model, states, defines, *options):
    """The search, and the states that it stored."""
    measure("spin", "-a", model, cwd=model.parent)
    measure(*COMPILE, "-DNOREDUCE", "-DNOBOUNDCHECK", *defines, "-o", "pan", "pan.c", cwd=model.parent)
    run = measure("./pan", "-n", f"-w{math.ceil(math.log2(states)) + 1}", *options, cwd=model.parent)
    require("errors: 0" in run.output and "too small" not in run.output, f"SPIN did not finish:\n{run.output}")
    return run, int(re.search(r"(\d+) states, stored", run.output)[1])


def cell(run):
    return f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB"


def safety(folder):
    heading("model", "states", "vervet", "SPIN", "SPIN -DBFS", "Rumur", "Rumur, packed", "against the fastest",
            "two threads", "of the least memory")
    ratios = []
    for family, size, depth in SAFETY:
        model = write_twin(folder, family, size, "vet")
        ours, states = run_vervet(model, 1)
        on_two, states_on_two = run_vervet(model, 2)
        promela = write_twin(folder, family, size, "promela")
        murphi = write_twin(folder, family, size, "murphi")
        peers = [run_spin(promela, states, ["-DSAFETY"], f"-m{depth}"),
                 run_spin(promela, states, ["-DSAFETY", "-DBFS"]),
                 *(run_rumur(murphi, folder, states, "--deadlock-detection", "off", "--pack-state", packing)
                   for packing in ("off", "on"))]
        counts = [states_on_two, *(count for _, count in peers)]
        require(all(count == states for count in counts), f"{family} has {states} states, but also {counts}")
        ratios.append(min(run.seconds for run, _ in peers) / ours.seconds)
        row(f"{family} {size}", states, cell(ours), *(cell(run) for run, _ in peers), f"{ratios[-1]:.1f}x",
            f"{ours.seconds / on_two.seconds:.2f}x",
            f"{ours.peak_bytes / min(run.peak_bytes for run, _ in peers):.0%}")
    print(f"\ngeometric mean: {math.prod(ratios) ** (1 / len(ratios)):.1f}x")


def liveness(folder):
    heading("model", "states", "vervet", "SPIN `pan -a`", "ratio", "two threads")
    for family, size, depth in LIVENESS:
        model = write_twin(folder, family, size, "vet", "live")
        ours, states = run_vervet(model, 1)
        on_two, _ = run_vervet(model, 2)
        promela = write_twin(folder, family, size, "promela", "live")
        spin, _ = run_spin(promela, 2 * states, ["-DNOFAIR"], "-a", f"-m{depth}")
        row(f"{family} {size}", states, cell(ours), cell(spin), f"{spin.seconds / ours.seconds:.1f}x",
            f"{ours.seconds / on_two.seconds:.2f}x")


def wide(folder):
    heading("model", "states", "vervet", "million states a second")
    for family, size in [("leader", 11), ("sort", 17)]:
        model = folder / "wide.vet"
        model.write_text(measure(sys.executable, SHARED / "bench" / "races.py", family, size, "vet").output)
        ours, states = run_vervet(model, 1, repeat=2)
        row(f"{family} {size}", states, cell(ours), f"{states / ours.seconds / 1e6:.1f}")


def small(folder):
    heading("model", "states", "vervet", "SPIN: generate, compile, run", "ratio")
    for family, size in [("commit", 5), ("philosophers", 7), ("filter", 3)]:
        promela = write_twin(folder, family, size, "promela")
        # For so small a search, SPIN does best with no optimisation and a small table.
        pipeline = f"spin -a {promela.name} && cc -O0 -w -DSAFETY -DNOREDUCE -o pan pan.c && ./pan -w16"
        spin = measure("sh", "-c", pipeline, cwd=folder, repeat=3)
        as_murphi = write_twin(folder, family, size, "murphi").rename(folder / "small.m")
        for model in (write_twin(folder, family, size, "vet"), as_murphi):
            ours = measure(VERVET, "check", model, "--deadlock", "off", "--format", "json", repeat=10)
            states = json.loads(ours.output)["states"]
            require(f" {states} states, stored" in spin.output, f"SPIN does not count {states} states")
            row(f"{family} {size} (`{model.suffix}`)", states, f"{ours.seconds * 1000:.0f} ms",
                f"{spin.seconds * 1000:.0f} ms", f"{spin.seconds / ours.seconds:.0f}x")


def countdown(_):
    heading("specs/countdown.vet", "states", "vervet", "bytes a state")
    for threads in (1, 2):
        run, states = run_vervet(ROOT / "specs" / "countdown.vet", threads, repeat=1)
        require(states == 110_010_000, f"the countdown has {states} states")
        row(f"--threads {threads}", states, cell(run), f"{run.peak_bytes / states:.1f}")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (safety, liveness, wide, small, countdown)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or PARTS:
            PARTS[name](Path(scratch))
