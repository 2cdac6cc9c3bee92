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

from .adapter import Adapter, LastExceptions


class Failure(AssertionError):
    """The result was not `holds`. The message is Vervet's report."""


def serve(cls: type, listener: socket.socket, process: "subprocess.Popen[bytes]") -> LastExceptions:
    """Answers until Vervet ends."""
    last = LastExceptions()
    # Vervet may start a second relay while the first is still there, and each has an instance of its own.
    adapters: dict[socket.socket, Adapter] = {}
    with contextlib.ExitStack() as cleanup:
        while process.poll() is None:
            for ready in select.select([listener, *adapters], [], [], 0.02)[0]:
                if ready is listener:
                    connection = cleanup.enter_context(listener.accept()[0])
                    adapters[connection] = Adapter(cls, last)
                    cleanup.callback(adapters[connection].close)
                elif not answer(ready, adapters[ready]):
                    adapters.pop(ready).close()
                    ready.close()
    return last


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
                last = serve(cls, listener, process)
            finally:
                process.kill()
        # The command that the report offers names a socket that is gone.
        report = output.read_text("utf-8", "replace").partition("\nrepeat with:\n")[0]
    wrong = re.search(r"(?m)^violated +the program refused (\S+),", report)
    if wrong and wrong[1] in last.refusals:
        report += f"\n{wrong[1]} was last refused with:\n"
        report += "".join(traceback.format_exception(last.refusals[wrong[1]]))
    elif last.error is not None:
        report += "\nthe last error was:\n" + "".join(traceback.format_exception(last.error))
    if process.returncode != 0:
        raise Failure(report)
    return report
