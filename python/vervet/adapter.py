"""Answers the requests of the adapter protocol by calling the methods of a user's class."""
import asyncio
import bdb
import concurrent.futures
import dataclasses
import enum
import errno
import http.client
import inspect
import json
import keyword
import socket
import subprocess
import sys
import uuid
from typing import Any

# These show a mistake in the code, which must not pass for the refusal of a forbidden action.
MISTAKES = (AssertionError, AttributeError, ImportError, MemoryError, NameError, NotImplementedError, RecursionError,
            SyntaxError, SystemError, TypeError)
# Before Python 3.11, asyncio and concurrent.futures have timeouts of their own.
OUTAGES = (ConnectionError, TimeoutError, asyncio.TimeoutError, concurrent.futures.BrokenExecutor,
           concurrent.futures.TimeoutError, http.client.HTTPException, socket.gaierror, subprocess.TimeoutExpired)
UNREACHABLE = (errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ENETDOWN, errno.ENETUNREACH)
# A shell gives 128 plus the number of the signal, here from SIGILL to SIGTERM.
KILLED_IN_A_SHELL = range(132, 144)


class Observed:
    """What a method returns if its action has `observed` parameters: any result, and the arguments that it chose."""

    def __init__(self, *result: object, **arguments: object) -> None:
        self.reply: dict[str, object] = {"observed": arguments, **({"returns": result[0]} if result else {})}


def python_name(name: str) -> str:
    """`worker.step` is `worker_step`, and `from` is `from_`."""
    return name.replace(".", "_") + ("_" if keyword.iskeyword(name) else "")


def ends_the_session(error: BaseException) -> bool:
    """Whether the user has left a debugger, or called `pytest.exit`."""
    pytest = sys.modules.get("pytest")
    return isinstance(error, bdb.BdbQuit) or (pytest is not None and isinstance(error, pytest.exit.Exception))


def reports_a_failure(error: BaseException) -> bool:
    """Whether a server answered that it had failed, or a signal killed a command."""
    status = getattr(getattr(error, "response", None), "status_code", getattr(error, "status", None))
    code = error.returncode if isinstance(error, subprocess.CalledProcessError) else 0
    return status in range(500, 600) or code < 0 or code in KILLED_IN_A_SHELL


def is_an_outage(error: object) -> bool:
    """Whether a server or a command hung, was cut off or failed. HTTP clients wrap those errors in their own."""
    pending, seen = [error], set()
    while pending:
        error = pending.pop()
        if not isinstance(error, BaseException) or id(error) in seen:
            continue
        if isinstance(error, OUTAGES) or getattr(error, "errno", None) in UNREACHABLE or reports_a_failure(error):
            return True
        seen.add(id(error))
        pending += [error.__context__, error.__cause__, getattr(error, "reason", None)]
    return False


def is_a_fault(error: BaseException) -> bool:
    is_a_group = any(cls.__name__ == "BaseExceptionGroup" for cls in type(error).__mro__)
    members = getattr(error, "exceptions") if is_a_group else ()
    return isinstance(error, MISTAKES) or is_an_outage(error) or any(map(is_a_fault, members))


def is_named(error: BaseException, refusals: Any) -> bool:
    """Whether the error is one of `refusals` by its own name, and not by a class that takes in faults too."""
    if isinstance(refusals, tuple):
        return any(is_named(error, one) for one in refusals)
    faults = MISTAKES + OUTAGES
    return isinstance(error, refusals) and (refusals in faults or not any(issubclass(one, refusals) for one in faults))


def plain(value: object) -> object:
    """The value as JSON has it. `json` itself would write an IntEnum as its number, and take no Enum as a key."""
    if isinstance(value, enum.Enum):
        return value.name
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, uuid.UUID):
        return str(value)
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set, frozenset)):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if inspect.iscoroutine(value):
        value.close()
        raise TypeError(f"{value.__qualname__} is async; call it from a plain method, as with asyncio.run")
    raise TypeError(f"a {type(value).__name__} is no value of a model; give a number, string, list or dict")


@dataclasses.dataclass
class LastExceptions:
    """The protocol has no place for a traceback, so the runner adds it to the report from these."""

    refusals: dict[str, BaseException] = dataclasses.field(default_factory=dict)
    error: BaseException | None = None


class Adapter:
    """Holds the instance for the current run."""

    def __init__(self, cls: type, last: LastExceptions) -> None:
        self.cls = cls
        self.last = last
        self.instance: Any = None

    def close(self) -> None:
        instance, self.instance = self.instance, None
        if hasattr(instance, "teardown"):
            instance.teardown()

    def answer(self, line: bytes) -> bytes:
        try:
            reply = json.dumps(plain(self.perform(json.loads(line))))
        except Exception as error:
            if ends_the_session(error):
                raise
            self.last.error = error
            reply = json.dumps({"error": " ".join(f"{type(error).__name__}: {error}".split())})
        return reply.encode() + b"\n"

    def perform(self, request: dict[str, Any]) -> dict[str, object]:
        reply: dict[str, object] = {}
        arguments = {python_name(name): value for name, value in request.get("args", {}).items()}
        if request["op"] == "reset":
            self.close()
            self.instance = self.cls(**arguments)
            reply["supports"] = ["refusals"] if self.refusals() else []
        elif request["op"] == "step":
            reply = self.step(request["action"], arguments)
        reply["state"] = self.instance.state() if hasattr(self.instance, "state") else {}
        return reply

    def refusals(self) -> Any:
        return getattr(self.instance, "refusals", Exception)

    def step(self, action: str, arguments: dict[str, object]) -> dict[str, object]:
        method = getattr(self.instance, python_name(action))
        try:
            result = method(**arguments)
        except self.refusals() as error:
            # One class stands for every HTTP status, or every exit code, so to name it excuses no failure.
            is_meant = is_named(error, self.refusals()) and not reports_a_failure(error)
            if (is_a_fault(error) and not is_meant) or ends_the_session(error):
                raise
            self.last.refusals[action] = error
            return {"refused": True}
        if isinstance(result, Observed):
            return {"refused": False, **result.reply}
        # A method that returns nothing cannot be told from one that returns `none`, except by its annotation.
        has_result = result is not None or getattr(method, "__annotations__", {}).get("return") not in (None, "None")
        return {"refused": False, "returns": result} if has_result else {"refused": False}
