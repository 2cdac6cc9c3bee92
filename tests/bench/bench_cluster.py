#!/usr/bin/env python3
"""Two ranks of `vervet-mpi` against one rank and against `vervet`, and an estimate for 16 machines."""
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


def on_ranks(count, model):
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "ranks.tsv")
        run = measure(*MPIRUN, "-n", count, BUILD / "vervet-mpi", "check", model, *OPTIONS, "--rank-statistics", table)
        ranks = list(csv.DictReader(table.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    return run, [{key: float(value) for key, value in rank.items()} for rank in ranks]


def compare(name, model):
    """Prints the measured row, and returns the speed-up and the row of the estimate."""
    # The three take turns, so that a slow minute of the machine does not fall on one of them.
    rounds = [(measure(VERVET, "check", model, *OPTIONS), on_ranks(1, model)[0], on_ranks(2, model)) for _ in range(3)]
    alone, one_rank = (min((runs[i] for runs in rounds), key=lambda run: run.seconds) for i in (0, 1))
    shared, ranks = min((runs[2] for runs in rounds), key=lambda both: both[0].seconds)
    report, shared_report = json.loads(alone.output), json.loads(shared.output)
    require(all(report[key] == shared_report[key] for key in ("result", "states", "transitions", "depth")),
            f"{name} differs on two ranks")
    states = report["states"]
    working = max(rank["cpu_seconds_working"] for rank in ranks)
    peak = max(rank["peak_memory_bytes"] for rank in ranks)
    sent = sum(rank["bytes_sent"] for rank in ranks) / states
    row(name, states, f"{alone.seconds:.2f} s, {alone.megabytes:,.0f} MB", f"{one_rank.seconds:.2f} s",
        f"{shared.seconds:.2f} s, {peak / 1e6:,.0f} MB",
        f"{one_rank.seconds / shared.seconds:.2f}x", f"{alone.seconds / shared.seconds:.2f}x",
        f"{peak / alone.peak_bytes:.0%}", f"{sent:.0f}")

    # More ranks hash more of the state, and then more successors travel. So this is measured, on shared cores.
    sent_by_many = sum(rank["bytes_sent"] for rank in on_ranks(MACHINES, model)[1]) / states
    by_cores = MACHINES * CORES * states / (2 * working)
    by_links = MACHINES * LINK_BYTES_PER_SECOND / sent_by_many
    most_states = MACHINES * MEMORY * states / (2 * peak)
    return one_rank.seconds / shared.seconds, [
        name, f"{sent_by_many:.0f}", f"{by_cores / 1e6:,.0f}", f"{by_links / 1e6:,.0f}", f"{most_states / 1e9:.0f}",
        f"{most_states / min(by_cores, by_links) / 60:.0f}"]


def main(folder):
    models = {f"{family} {size}": write_twin(folder, family, size, "vet") for family, size in FAMILIES}
    models["specs/countdown.vet"] = ROOT / "specs" / "countdown.vet"
    heading("model", "states", "`vervet`", "one rank", "two ranks, each", "against one rank", "against `vervet`",
            "memory of a rank", "bytes exchanged for each state")
    ratios, estimates = zip(*(compare(name, model) for name, model in models.items()))
    print(f"\nThe geometric mean against one rank is {statistics.geometric_mean(ratios):.2f}x.")
    print(f"\nAn estimate for {MACHINES} machines, each with {CORES} such cores, {MEMORY / 1e9:.0f} GB and a link of "
          f"{LINK_BYTES_PER_SECOND * 8 / 1e9:.0f} Gbit/s:")
    heading("model like", "bytes exchanged for each state", "million states a second that the cores allow",
            "that the links allow", "billion states that fit", "minutes to reach them")
    for estimate in estimates:
        row(*estimate)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
