#!/usr/bin/env python3
"""`test`, `diff`, `graph` and the reports on shapes of model that nothing was tuned for, each at one size and
at about ten times that. The program under test only plays back the right replies, so the time is vervet's own.

usage: bench_commands.py [SHAPE or JOB…]     (default: all)
"""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench_scaling import ANY_END, counters
from harness import VERVET, heading, measure, row

PLAYBACK = """
import os, sys
replies = open(sys.argv[1], "rb")
while requests := os.read(0, 1 << 16):
    sys.stdout.buffer.write(b"".join(replies.readline() for _ in range(requests.count(b"\\n"))))
    sys.stdout.flush()
"""
SILENT = [sys.executable, "-S", "-c", """
import os
while requests := os.read(0, 1 << 16):
    os.write(1, b'{"state":{}}\\n' * requests.count(b"\\n"))
"""]
FORMATS = ("json", "junit", "html")


# Each shape has a variable `n`, a property that holds, and one, `deep`, that fails far from the start.
def sets_of_records(big):
    return f"""
        record Packet {{ from: 0..7, to: 0..7, hops: 0..15 }}
        var net: set of Packet
        var n: 0..{20_000 if big else 2000}
        def packet(k: 0..99_999) = Packet(from: k % 8, to: k / 8 % 8, hops: k / 64 % 16)
        action send when n < {20_000 if big else 2000} {{
          net = net - {{packet((n + 724) % 1024)}} | {{packet(n % 1024)}} - {{packet((n + 994) % 1024)}}
          n += 1
        }}
        invariant few: len(net) < 999
        invariant deep: n < {20_000 if big else 2000}""" + ANY_END


def many_argument_lists(big):
    return f"""
        var n: 0..{9_999 if big else 999}
        action go(a: 0..99, b: 0..49) when (n + a * 50 + b) % 997 == 0 {{ n = min(n + a % 3, {9_999 if big else 999}) }}
        invariant fine: n >= 0
        invariant deep: n < {9_999 if big else 999}""" + ANY_END


def wide_states(big):
    return f"""
        var cell: array[500] of 0..255
        var n: 0..{20_000 if big else 2000}
        action touch when n < {20_000 if big else 2000} {{ cell[n * 7 % 500] += 1; n += 1 }}
        invariant low: cell[0] < 99
        invariant deep: n < {20_000 if big else 2000}""" + ANY_END


def long_trace(big):
    last = 1_000_000 if big else 100_000
    return f"""
        var n: 0..{last}
        action up when n < {last} {{ n += 1 }}
        invariant fine: n >= 0
        invariant deep: n < {last}""" + ANY_END


def many_properties(big):
    count = 300 if big else 30
    return counters(3, 10) + "".join(f"invariant i{i}: n[{i % 3}] * {i} != 99991\n"
                                     f"invariant deep{i}: n[0] + n[1] * 10 + n[2] * 100 != {999 - i}\n"
                                     for i in range(count))


def many_lines(big):
    count = 2500 if big else 250
    return f"var n: 0..{count}\nvar odd: bool\ninvariant deep: n < {count}\n" + "".join(
        f"action a{i} when n == {i} {{\n  n = {i + 1}\n  odd = not odd\n}}\n" for i in range(count)) + ANY_END


def many_variables(big):
    count = 2000 if big else 200
    return "var n: 0..999\ninvariant deep: n < 999\naction up when n < 999 { n += 1 }\n" + "".join(
        f"var v{i}: 0..3 = {i % 4}\n" for i in range(count)) + ANY_END


def jobs(folder, text):
    """For each job, its command and exit code."""
    def write(name, contents):
        (folder / name).write_text(contents)
        return folder / name

    model = write("model.vet", text)
    sound = write("sound.vet", "\n".join(line for line in text.split("\n") if "invariant deep" not in line))
    shifted = write("shifted.vet", "var spare: bool\n" + text)

    def program():
        subprocess.run([VERVET, "walk", model, "--cover=transitions", "--format=json", "-o", folder / "suite.json"],
                       check=True, capture_output=True)
        # A line at a time, because a child's peak memory begins at this process's own.
        with open(folder / "suite.json") as suite, open(folder / "replies", "w") as replies:
            for line in suite:
                if '"state":' in line:
                    state, _ = json.JSONDecoder().raw_decode(line, line.index('"state":') + len('"state":'))
                    print(json.dumps({"state": state}), file=replies)
        return ["--", sys.executable, "-S", "-c", PLAYBACK, folder / "replies"]

    return {"check": lambda: (["check", sound], 0),
            **{form: lambda form=form: (["check", model, "--format", form], 1) for form in FORMATS},
            "test": lambda: (["test", model, *program()], 0),
            "replay": lambda: (["test", model, "--replay", folder / "suite.json", *program()], 0),
            "monkey": lambda: (["test", model, "--monkey=smart", "--seed=1", "--", *SILENT], 4),
            "diff": lambda: (["diff", model, shifted], 0),
            "graph": lambda: (["graph", model, "--view", "n == n"], 0)}


SHAPES = [sets_of_records, many_argument_lists, wide_states, long_trace, many_properties, many_lines, many_variables]


def chosen(names):
    return [name for name in names if name in sys.argv] or list(names)


def cpu_seconds(folder, text, job):
    command, code = jobs(folder, text)[job]()
    return f"{measure(VERVET, *command, codes=[code]).cpu_seconds:.2f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        scratch = Path(os.environ["XDG_STATE_HOME"])
        names = chosen(jobs(scratch, ""))
        heading("CPU seconds, small → large", *names)
        shapes = {shape.__name__: shape for shape in SHAPES}
        for shape in chosen(shapes):
            row(shape.replace("_", " "),
                *(" → ".join(cpu_seconds(scratch, shapes[shape](big), job) for big in (False, True)) for job in names))
