"""Steps a second through a pipe, how soon each driver finds and shrinks a fault, and lines a second of a log."""
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from harness import BUILD, ROOT, VERVET, heading, measure, require, row
from logs import SHOP, TILL, write_log

MICROWAVE = ROOT / "models" / "microwave.vet"
OVEN = [BUILD / "microwave_adapter"]
EDITOR_MODEL = ROOT / "docs" / "examples" / "editor.vet"
EDITOR = [sys.executable, "-B", ROOT / "docs" / "examples" / "editor_adapter.py"]


def test(model, options, program, code):
    run = measure(VERVET, "test", model, "--format", "json", *options.split(), "--", *program, codes=(code,))
    return run, json.loads(run.output)


def throughput():
    heading("program", "driver", "steps", "whole command, s", "CPU of both, s", "steps a second", "peak MB")
    for name, model, program, options in [
        ("C++ controller", MICROWAVE, OVEN, "--cover transitions"),
        *(("C++ controller", MICROWAVE, OVEN, f"--monkey {monkey} --steps {steps}")
          for monkey in ("dumb", "vaguely-smart", "smart") for steps in (100_000, 1_000_000)),
        ("C++ controller", MICROWAVE, OVEN, "--monkey smart --lockstep"),
        ("Python editor", EDITOR_MODEL, EDITOR, "--monkey smart"),
    ]:
        run, report = test(model, f"{options} --seed 1", program, 0)
        require(report.get("covered") == report.get("goals") and report["steps"] >= 100_000, options)
        rate = round(report["steps"] / run.seconds)
        row(name, f"`{options}`", report["steps"], f"{run.seconds:.2f}", f"{run.cpu_seconds:.2f}", rate,
            round(run.megabytes))


def faults():
    heading("fault", "monkey", "found, of 10 seeds", "median steps to find", "shrunk to", "median seconds in all")
    for model, program, fault, shortest in [(MICROWAVE, OVEN, "--borrow-bug", 6),
                                            (EDITOR_MODEL, EDITOR, "--save-bug", 2),
                                            (EDITOR_MODEL, EDITOR, "--undo-bug", 4)]:
        for monkey in ("vaguely-smart", "smart"):
            runs = [test(model, f"--monkey {monkey} --seed {seed}", [*program, fault], 1) for seed in range(100, 110)]
            require(all(len(report["failure"]["trace"]["steps"]) == shortest for _, report in runs), fault)
            row(f"`{fault}`", monkey, len(runs), round(statistics.median(report["steps"] for _, report in runs)),
                shortest, f"{statistics.median(run.seconds for run, _ in runs):.2f}")


def logs():
    heading("model", "lines", "states", "seconds", "CPU, s", "lines a second", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        model, log = Path(folder, "model.vet"), Path(folder, "log.jsonl")
        for name, text in (("orders that settle unseen", SHOP), ("orders with amounts", TILL)):
            for lines in (1_000_000, 4_000_000):
                model.write_text(text)
                with log.open("w") as file:
                    write_log(file, lines, text is TILL)
                run = measure(VERVET, "conform", model, log, "--by", "client", "--format", "json", repeat=3)
                report = json.loads(run.output)
                require(report["lines"] == lines, name)
                states = f"{'over ' if report.get('counts_are_partial') else ''}{report['states']:,}"
                row(name, lines, states, f"{run.seconds:.2f}", f"{run.cpu_seconds:.2f}", round(lines / run.seconds),
                    round(run.megabytes))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        throughput()
        faults()
        logs()
