#!/usr/bin/env python3
"""vervet beside SPIN as people run them: both with their defaults, and so with partial-order reduction.

usage: bench_races.py [spin] [large] [irreducible] [bugs] [simulation]     (default: all)
"""
import json
import math
import re
import sys
import tempfile
from pathlib import Path

from harness import ROOT, SHARED, VERVET, heading, measure, require, row

AGAINST_SPIN = ["leader 100", "sort 80", "ring 30", "ring 20 live", "peterson 4", "window 7", "server 5", "bank 7"]
LARGE = ["leader 250", "sort 120", "ring 63"]
BUGS = ["leader 30", "sort 30", "ring 20", "window 40", "peterson 6", "server 12", "bank 12"]
IRREDUCIBLE = ["bank 7", "bank 8"]


def write_model(folder, name, language):
    family, size, *variant = name.split()
    path = folder / f"{family}.{language}"
    path.write_text(measure(sys.executable, SHARED / "bench" / "races.py", family, size, language, *variant).output)
    return path


def run_vervet(folder, name, *options, codes=(0,)):
    run = measure(VERVET, "check", write_model(folder, name, "vet"), "--threads", 1, "--format", "json", *options,
                  repeat=3, codes=codes)
    return run, json.loads(run.output)


def run_spin(folder, name):
    """Generates, compiles and runs as `spin -run` does. Only the limits that the model would pass are raised."""
    model = write_model(folder, name, "promela")
    is_live = name.endswith("live")
    run = measure("sh", "-c", f"spin -a {model.name} && cc -O2 -w -DVECTORSZ=8192 {'' if is_live else '-DSAFETY'} "
                  f"-o pan pan.c && ./pan -n -m10000000 {'-a' if is_live else ''}", cwd=folder)
    require("errors: 0" in run.output and "too small" not in run.output, f"SPIN did not finish:\n{run.output}")
    return run, int(float(re.search(r"(\S+) states, stored", run.output)[1]))


def spin(folder):
    heading("model", "states", "reduced", "vervet", "SPIN's states", "SPIN: generate, compile, run", "ratio")
    ratios = []
    for name in AGAINST_SPIN:
        ours, report = run_vervet(folder, name)
        theirs, states = run_spin(folder, name)
        ratios.append(theirs.seconds / ours.seconds)
        row(name, report["states"], "yes" if report["reduction"] else "no", f"{ours.seconds:.2f} s", states,
            f"{theirs.seconds:.2f} s", f"{ratios[-1]:.1f}x")
    print(f"\ngeometric mean: {math.prod(ratios) ** (1 / len(ratios)):.1f}x")


def large(folder):
    heading("model", "states", "vervet")
    for name in LARGE:
        run, report = run_vervet(folder, name)
        row(name, report["states"], f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB")


def irreducible(folder):
    heading("model", "states", "--reduction off", "--reduction auto", "loss")
    for name in IRREDUCIBLE:
        # The two take turns, because the loss is smaller than the noise between one minute and the next.
        rounds = [(run_vervet(folder, name, "--reduction", "off"), run_vervet(folder, name)) for _ in range(3)]
        (off, full), (auto, report) = (min(runs, key=lambda both: both[0].seconds) for runs in zip(*rounds))
        require(report["states"] == full["states"], f"{name} was reduced")
        row(name, full["states"], f"{off.seconds:.2f} s", f"{auto.seconds:.2f} s",
            f"{auto.seconds / off.seconds - 1:.0%}")


def bugs(folder):
    heading("model", "states", "steps in the trace", "check --fail-fast")
    for name in BUGS:
        run, report = run_vervet(folder, f"{name} bug", "--fail-fast", codes=(1,))
        traces = [entry["trace"] for entry in report["properties"] if entry["result"] == "violated"]
        require(traces, f"the bug in {name} was not found")
        row(name, report["states"], len(traces[0]["steps"]), f"{run.seconds:.2f} s")


def simulation(_):
    steps = 50_000_000
    heading("model", "steps", "simulate", "steps a second")
    for name in ("models/microwave.vet", "specs/microwave.vet"):
        run = measure(VERVET, "simulate", ROOT / name, "--seed", 1, "--steps", steps, "--threads", 1, repeat=3)
        row(name, steps, f"{run.seconds:.2f} s", round(steps / run.seconds))


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (spin, large, irreducible, bugs, simulation)}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
