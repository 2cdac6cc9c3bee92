"""Runs `vervet test` on a class. Its methods run in the calling thread, so debuggers and mocks see them."""
import contextlib
import os
import re
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from .adapter import Adapter


class Failure(AssertionError):
    """The result was not `holds`. The message is Vervet's report."""


def serve(cls: type, listener: socket.socket, process: "subprocess.Popen[bytes]") -> dict[str, BaseException]:
    """Answers until Vervet ends. Returns the exception with which each action was last refused."""
    last_refusals: dict[str, BaseException] = {}
    # Vervet may start a second relay while the first is still there, and each has an instance of its own.
    adapters: dict[socket.socket, Adapter] = {}
    with contextlib.ExitStack() as cleanup:
        while process.poll() is None:
            for ready in select.select([listener, *adapters], [], [], 0.02)[0]:
                if ready is listener:
                    connection = cleanup.enter_context(listener.accept()[0])
                    adapters[connection] = Adapter(cls, last_refusals)
                    cleanup.callback(adapters[connection].close)
                elif not answer(ready, adapters[ready]):
                    adapters.pop(ready).close()
                    ready.close()
    return last_refusals


def answer(connection: socket.socket, adapter: Adapter) -> bool:
    """Answers one request, and says whether the relay is still there. A relay never sends ahead."""
    with contextlib.suppress(ConnectionError), connection.makefile("rb") as requests:
        if request := requests.readline():
            connection.sendall(adapter.answer(request))
            return True
    return False


def find_program() -> str | None:
    """The program that came with this package is preferred to the PATH's, which may be of another version."""
    if "VERVET" in os.environ:
        return shutil.which(os.environ["VERVET"])
    site = Path(__file__).resolve().parents[1]
    # pip's --target puts it under the packages. Any other way puts it beside lib/pythonX.Y/site-packages.
    own = [site / "bin", *(prefix / "bin" for prefix in site.parents[2:3] if site.name.endswith("-packages"))]
    return shutil.which("vervet", path=os.pathsep.join([*map(str, own), *os.get_exec_path()]))


def run(cls: type, model: str | os.PathLike[str], *options: str) -> str:
    """Tests the class with these options of `vervet test`. Returns the report, or raises Failure."""
    program = find_program()
    if program is None:
        raise Failure("cannot find the program 'vervet'; put it on PATH, or set VERVET to its path")
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        address, output = Path(folder, "socket"), Path(folder, "report")
        listener.bind(str(address))
        listener.listen()
        relay = [sys.executable, "-I", "-S", str(Path(__file__).with_name("relay.py")), str(address)]
        command = [program, "test", os.fspath(model), *options, "--", *relay]
        with output.open("wb") as sink, subprocess.Popen(command, stdout=sink, stderr=sink) as process:
            try:
                last_refusals = serve(cls, listener, process)
            finally:
                process.kill()
        # The command that the report offers names a socket that is gone.
        report = output.read_text("utf-8", "replace").partition("\nrepeat with:\n")[0]
    # The protocol has no place for the reason of a refusal, which is what the reader wants if it was a wrong one.
    wrong = re.search(r"(?m)^violated +the program refused (\S+),", report)
    if wrong and wrong[1] in last_refusals:
        report += f"\n{wrong[1]} was last refused with:\n" + "".join(traceback.format_exception(last_refusals[wrong[1]]))
    if process.returncode != 0:
        raise Failure(report)
    return report
