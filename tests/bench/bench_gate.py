"""The gate's commands on small and large inputs: folders, reports, mutants, diffs and pictures."""
import json
import re
import tempfile
from pathlib import Path

from harness import ROOT, VERVET, heading, measure, require, row

# Each counter goes round by itself, so there are SIZE ** 3 states.
COUNTERS = """const SIZE = 10
var c: array[3] of {}
action turn(i: 0..2) {{ c[i] = (c[i] + 1) % SIZE }}
"""


def show(what, size, run):
    row(what, size, f"{run.seconds:.2f}", f"{run.cpu_seconds:.2f}", f"{run.megabytes:.0f}")


def folders(folder):
    for count in 20, 200:
        specs = folder / f"specs{count}"
        specs.mkdir()
        for index in range(count):
            (specs / f"{index}.vet").write_text((ROOT / "models/jugs.vet").read_text())
        reports = [f"--report={form}={folder / form}" for form in ("junit", "sarif", "markdown")]
        run = measure(VERVET, "check", specs, *reports, codes=[1])
        results = json.loads((folder / "sarif").read_text())["runs"][0]["results"]
        require(len(results) == count, "a result for each file")
        show("check a folder, with three reports", f"{count} files", run)


def mutants():
    for spec, *options in [("specs/microwave.vet",), ("specs/microwave_liveness.vet",), ("models/commit.vet", "-DN=5"),
                           ("models/commit.vet", "-DN=7")]:
        run = measure(VERVET, "mutate", ROOT / spec, *options, "--format=json")
        report = json.loads(run.output)
        require(report["killed"] > 0 and report["undecided"] == 0, f"every mutant of {spec} is decided")
        require(spec != "specs/microwave.vet" or not report["survivors"], "the microwave's spec is tight")
        show(f"mutate {' '.join([spec, *options])}", f"{report['mutants']} mutants", run)


def diffs_and_views(folder):
    old, wider = folder / "old.vet", folder / "wider.vet"
    old.write_text(COUNTERS.format("0..SIZE-1"))
    wider.write_text(COUNTERS.format("-1..2*SIZE") + "init { c = [0, 0, 0] }\n")
    for size in 100, 215:
        define, states = f"-DSIZE={size}", f"{size ** 3:,} states"
        for what, command in [("check, for comparison", ["check", old]), ("diff, same variables", ["diff", old, old]),
                              ("diff, other types", ["diff", old, wider])]:
            run = measure(VERVET, *command, define, "--format=json")
            require(json.loads(run.output)["states"] == size ** 3, f"{what}: {states}")
            show(what, states, run)
        run = measure(VERVET, "graph", old, define, "--view", "c[0] == 0, c[1] == 0")
        require(len(re.findall(r"^  s\d+ \[", run.output, re.M)) == 4, "four nodes")
        show("graph through a view", states, run)


def pages():
    for command, code in [(["check", ROOT / "specs/microwave.vet", "-DBORROW_BUG=true"], 1),
                          (["graph", ROOT / "models/commit.vet"], 0)]:
        run = measure(VERVET, *command, "--format=html", codes=[code])
        require("<svg" in run.output, "a diagram")
        show(f"{command[0]} as a page", command[1].name, run)


def main():
    heading("job", "size", "seconds", "CPU seconds", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        folders(Path(folder))
        mutants()
        diffs_and_views(Path(folder))
        pages()


if __name__ == "__main__":
    main()
