"""Public Murphi models against Rumur, on one thread: our whole command against its search alone."""
import csv
import json
import statistics
import tempfile
from pathlib import Path

from harness import SHARED, VERVET, heading, measure, require, row
from rumur import build_rumur, run_rumur

CORPUS = SHARED / "murphi"
LARGEST_FILES = 2


def run_vervet(model, symmetry, repeat=3):
    run = measure(VERVET, "check", CORPUS / model["file"], "--format", "json", "--threads", 1, "--symmetry", symmetry,
                  "--reduction", "off", "--deadlock", model["deadlock"], repeat=repeat)
    report = json.loads(run.output)
    states = int(model["states" if symmetry == "off" else "states_symmetric"])
    require(report["states"] == states, f"{model['file']} has {states} states, not {report['states']}")
    require(symmetry != "off" or report["transitions"] == int(model["rules_fired"]), f"{model['file']}: rules fired")
    return run


def for_rumur(model, symmetry, folder, packing="off"):
    """The arguments of `build_rumur` and `run_rumur`."""
    return (CORPUS / model["file"], folder, int(model["states" if symmetry == "off" else "states_symmetric"]),
            "--pack-state", packing, "--symmetry-reduction", symmetry,
            "--deadlock-detection", "stuttering" if model["deadlock"] == "on" else "off")


def name_of(model):
    return Path(model["file"]).stem


def race(models, folder):
    heading("model, symmetry off", "states", "vervet s", "Rumur s", "speed-up", "vervet MB", "Rumur MB, packed",
            "memory")
    gains = []
    for model in models:
        ours = run_vervet(model, "off")
        theirs, states = run_rumur(*for_rumur(model, "off", folder))
        packed, _ = run_rumur(*for_rumur(model, "off", folder, "on"))
        require(states == int(model["states"]), f"Rumur finds {states} states in {model['file']}")
        gains.append(theirs.seconds / ours.seconds)
        row(name_of(model), states, f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{gains[-1]:.1f}x",
            f"{ours.megabytes:.0f}", f"{packed.megabytes:.0f}", f"{ours.peak_bytes / packed.peak_bytes:.0%}")
    row("geometric mean", "", "", "", f"{statistics.geometric_mean(gains):.1f}x", "", "", "")


def race_with_symmetry(models, folder):
    """Rumur's default reduction is a heuristic, which is quicker than its exact one and may keep more states."""
    heading("model, symmetry on", "vervet states", "Rumur states", "vervet s", "Rumur s", "speed-up")
    for model in models:
        ours = run_vervet(model, "auto")
        theirs, states = run_rumur(*for_rumur(model, "heuristic", folder))
        row(name_of(model), int(model["states_symmetric"]), states, f"{ours.seconds:.3f}", f"{theirs.seconds:.3f}",
            f"{theirs.seconds / ours.seconds:.1f}x")


def from_file_to_verdict(models, folder):
    heading("model", "lines", "states", "vervet, file to verdict, s", "Rumur, generate and compile, s")
    models = sorted(models, key=lambda model: (CORPUS / model["file"]).stat().st_size, reverse=True)
    for_both = [model for model in models if model["oracle"] != "cmurphi"]
    for model in [models[0], *for_both[:LARGEST_FILES], for_both[-1]]:
        lines = len((CORPUS / model["file"]).read_bytes().splitlines())
        theirs = f"{build_rumur(*for_rumur(model, 'off', folder)):.2f}" if model in for_both else "cannot read it"
        row(name_of(model), lines, int(model["states"]), f"{run_vervet(model, 'off').seconds:.3f}", theirs)


def main():
    with open(CORPUS / "manifest.tsv", encoding="utf-8") as manifest:
        models = [model for model in csv.DictReader(manifest, delimiter="\t")
                  if model["file"].startswith("real/") and model["expect"] == "pass"]
    large = [model for model in models if model["size"] == "large"]
    with tempfile.TemporaryDirectory() as folder:
        race(large, Path(folder))
        from_file_to_verdict([model for model in models if model not in large], Path(folder))
        race_with_symmetry([model for model in large if model["states_symmetric"]], Path(folder))


if __name__ == "__main__":
    main()
