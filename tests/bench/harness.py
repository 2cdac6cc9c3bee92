"""What the benchmarks share: timing a whole process, and printing tables."""
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VERVET_BUILD", ROOT / "build" / "release"))
VERVET = BUILD / "vervet"
SHARED = Path(os.environ.get("VERVET_SHARED", ROOT.parent / "shared"))
CLANG = os.environ.get("CLANG", "clang-19")


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    code: int
    output: str

    @property
    def megabytes(self):
        return self.peak_bytes / 1e6


def measure(*command, cwd=None, repeat=1, codes=(0,)):
    """The fastest of `repeat` runs. An exit code that is not among `codes` ends the benchmark."""
    runs = []
    for _ in range(repeat):
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=output, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            text = output.read(1 << 20).decode(errors="replace")
            if process.returncode not in codes:
                sys.exit(f"{command} exited with {process.returncode}:\n{text[-2000:]}{errors.read()[-2000:].decode()}")
        runs.append(Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, process.returncode, text))
    return min(runs, key=lambda run: run.seconds)


def require(condition, message):
    """A benchmark that gives a wrong answer has measured nothing."""
    if not condition:
        sys.exit(f"wrong result: {message}")


def heading(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    """One line of a Markdown table."""
    print("| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells) + " |", flush=True)
