"""Rumur at its best settings: on one thread, without traces, and with a table that is large enough from the start."""
import math
import re

from harness import CLANG, measure, require


def build_rumur(model, folder, states, *options):
    """Returns the seconds that it took to generate and compile the verifier."""
    source = folder / "verifier.c"
    generated = measure("rumur", "--threads", 1, "--counterexample-trace", "off", "--colour", "off", *options,
                        "--output", source, model)
    # `--set-capacity` sets this exponent by way of a state's size, which is not known before compiling.
    # Rumur doubles a table that is three quarters full.
    exponent = max(10, math.ceil(math.log2(states / 0.75)))
    text, count = re.subn(r"(INITIAL_SET_SIZE_EXPONENT =)[^}]*", rf"\1 {exponent}", source.read_text())
    require(count == 1, "the size of Rumur's table could not be set")
    source.write_text(text)
    compiled = measure(CLANG, "-O3", "-march=native", "-w", "-mcx16", source, "-o", folder / "verifier", "-lpthread")
    return generated.seconds + compiled.seconds


def run_rumur(model, folder, states, *options):
    """Its search, and the number of states that it found."""
    build_rumur(model, folder, states, *options)
    run = measure(folder / "verifier")
    return run, int(re.search(r"(\d+) states, \d+ rules fired", run.output)[1])
