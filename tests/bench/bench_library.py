"""The C++ library: a check beside its .vet twin, the in-process monkeys beside RapidCheck, and compile time."""
import json
import os
import subprocess

from harness import BUILD, ROOT, VERVET, heading, measure, require, row

OURS = BUILD / "tests" / "library" / "vervet_library_bench"
PEER = BUILD / "tests" / "library" / "rapidcheck_bench"


def counts(run):
    report = json.loads(run.output)
    return report["states"], report["transitions"]


def twins():
    heading("two-phase commit, one thread", "states", ".vet", "C++", "C++ / .vet", ".vet memory", "C++ memory")
    for size in (8, 9):
        model = measure(VERVET, "check", ROOT / "models" / "commit.vet", "-D", f"N={size}", "--threads", 1,
                        "--symmetry", "off", "--reduction", "off", "--format", "json", repeat=2)
        twin = measure(OURS, "commit", size, repeat=2)
        require(counts(twin) == counts(model), "the twins have different counts")
        row(f"N = {size}", counts(twin)[0], f"{model.cpu_seconds:.2f} s", f"{twin.cpu_seconds:.2f} s",
            f"{twin.cpu_seconds / model.cpu_seconds:.2f}", f"{model.megabytes:.0f} MB", f"{twin.megabytes:.0f} MB")


def containers():
    heading("a std::vector as the state", "states", "time", "memory")
    for room in (5, 6):
        run = measure(OURS, "queue", room)
        require(counts(run)[0] == sum(10 ** size for size in range(room + 1)), "the queue's states")
        row(f"a queue of {room} digits", counts(run)[0], f"{run.cpu_seconds:.2f} s", f"{run.megabytes:.0f} MB")


def monkeys():
    heading("monkey on a guarded counter", "steps", "million steps a second")
    os.environ["RC_PARAMS"] = "seed=1 max_success=10000"
    for name, command in (("vervet, commands with no model", (OURS, "commands", 20_000_000)),
                          ("vervet, smart monkey on a machine", (OURS, "smart", 20_000_000)),
                          ("RapidCheck", (PEER,))):
        run = measure(*command, repeat=2)
        steps = int(run.output)
        require(command[0] == PEER or steps == command[2], f"{name} took {steps} steps")
        row(name, steps, f"{steps / run.cpu_seconds / 1e6:.2f}")


def compile_time():
    heading("compiling first_test.cpp, doctest's own code included", "time")
    for level in ("-O0", "-O2"):
        run = measure("c++", "-std=c++20", level, "-I", ROOT / "checker" / "api" / "include", "-c",
                      ROOT / "docs" / "examples" / "library" / "first_test.cpp", "-o", os.devnull)
        row(level, f"{run.cpu_seconds:.1f} s")


if __name__ == "__main__":
    # RapidCheck is Debian's librapidcheck-dev.
    # RapidCheck may have been installed since the build was configured.
    subprocess.run(["cmake", BUILD], check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", BUILD, "--target", OURS.name, PEER.name], check=True, stdout=subprocess.DEVNULL)
    twins()
    containers()
    monkeys()
    compile_time()
