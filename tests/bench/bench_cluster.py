#!/usr/bin/env python3
"""Two ranks of `vervet-mpi` against one thread of `vervet`, and from their traffic an estimate for 16 machines."""
import csv
import json
import statistics
import sys
import tempfile
from pathlib import Path

from bench_twins import write_twin
from harness import BUILD, ROOT, VERVET, heading, measure, require, row

sys.path.append(str(ROOT / "tests" / "cli"))
from mpirun import MPIRUN  # noqa: E402

FAMILIES = [("commit", 10), ("philosophers", 14), ("filter", 5), ("pipeline", 9)]
OPTIONS = ["--threads", 1, "--reduction", "off", "--format", "json"]
MACHINES = 16
CORES = 16
MEMORY = 64e9
LINK_BYTES_PER_SECOND = 10e9 / 8


def on_two_ranks(model):
    table = model.with_suffix(".tsv")
    run = measure(*MPIRUN, "-n", 2, BUILD / "vervet-mpi", "check", model, *OPTIONS, "--rank-statistics", table)
    with open(table, encoding="utf-8") as rows:
        ranks = list(csv.DictReader(rows, delimiter="\t"))
    return run, [{key: float(value) for key, value in rank.items()} for rank in ranks]


def compare(name, model):
    """Prints the measured row, and returns the speed-up and the row of the estimate."""
    alone = measure(VERVET, "check", model, *OPTIONS, repeat=2)
    shared, ranks = min((on_two_ranks(model) for _ in range(2)), key=lambda both: both[0].seconds)
    report, shared_report = json.loads(alone.output), json.loads(shared.output)
    require(all(report[key] == shared_report[key] for key in ("result", "states", "transitions", "depth")),
            f"{name} differs on two ranks")
    states = report["states"]
    working = max(rank["cpu_seconds_working"] for rank in ranks)
    peak = max(rank["peak_memory_bytes"] for rank in ranks)
    sent = sum(rank["bytes_sent"] for rank in ranks) / states
    row(name, states, f"{alone.seconds:.2f} s, {alone.megabytes:,.0f} MB",
        f"{shared.seconds:.2f} s, {peak / 1e6:,.0f} MB",
        f"{alone.seconds / shared.seconds:.2f}x", f"{alone.cpu_seconds / working:.2f}x",
        f"{peak / alone.peak_bytes:.0%}", f"{sent:.0f}")

    # With two ranks half of the successors travel, and with more all but one in so many.
    sent_by_many = 2 * sent * (MACHINES - 1) / MACHINES
    by_cores = MACHINES * CORES * states / (2 * working)
    by_links = MACHINES * LINK_BYTES_PER_SECOND / sent_by_many
    most_states = MACHINES * MEMORY * states / (2 * peak)
    return alone.seconds / shared.seconds, [
        name, f"{sent_by_many:.0f}", f"{by_cores / 1e6:,.0f}", f"{by_links / 1e6:,.0f}", f"{most_states / 1e9:.0f}",
        f"{most_states / min(by_cores, by_links) / 60:.0f}"]


def main(folder):
    models = {f"{family} {size}": write_twin(folder, family, size, "vet") for family, size in FAMILIES}
    heading("model", "states", "one process", "two ranks, each", "speed by the clock", "by CPU time outside waiting",
            "memory of a rank", "bytes exchanged for each state")
    ratios, estimates = zip(*(compare(name, model) for name, model in models.items()))
    print(f"\nThe geometric mean by the clock is {statistics.geometric_mean(ratios):.2f}x.")
    print(f"\nAn estimate for {MACHINES} machines, each with {CORES} such cores, {MEMORY / 1e9:.0f} GB and a link of "
          f"{LINK_BYTES_PER_SECOND * 8 / 1e9:.0f} Gbit/s:")
    heading("model like", "bytes exchanged for each state", "million states a second that the cores allow",
            "that the links allow", "billion states that fit", "minutes to reach them")
    for estimate in estimates:
        row(*estimate)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
