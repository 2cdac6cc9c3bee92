"""The pytest plugin, which collects the cases of each class that has `@vervet.model`."""
import inspect
import sys
from collections.abc import Callable, Generator, Sequence
from typing import Any

import pytest

from .runner import Failure, run

OVERRIDES = {"seed": "the seed of each Vervet case", "step-timeout": "the seconds that a step may take"}


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, meaning in OVERRIDES.items():
        parser.addoption(f"--vervet-{name}", help=meaning)


def override(config: pytest.Config, name: str) -> str | None:
    given: str | None = config.getoption(f"--vervet-{name}")
    # A pause in a debugger is no hang. The editors' debuggers are built on pydevd.
    is_stepping = config.getoption("--trace", False) or "pydevd" in sys.modules
    return "86400" if given is None and name == "step-timeout" and is_stepping else given


def make_case(cls: type, arguments: Sequence[str], config: pytest.Config) -> Callable[[], None]:
    def case() -> None:
        model, *options = arguments
        for name in OVERRIDES:
            if (value := override(config, name)) is not None:
                if f"--{name}" in options:
                    place = options.index(f"--{name}")
                    del options[place:place + 2]
                options += [f"--{name}", value]
        try:
            print(run(cls, model, *options))
        except Failure as failure:
            message = f"{failure}\nTo repeat this case, pass its seed to --vervet-seed."
            raise pytest.fail.Exception(message, pytrace=False) from None

    setattr(case, "pytestmark", getattr(cls, "pytestmark", []))
    return case


def make_refusal(cls: type, methods: Sequence[str]) -> Callable[[], None]:
    def case() -> None:
        pytest.fail(f"pytest cannot run {', '.join(methods)}, because {cls.__name__} has a constructor. Move tests to "
                    "a class of their own. If these are actions, give the class a name that is no test's.",
                    pytrace=False)

    return case


def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class, name: str,
                              obj: object) -> Generator[None, Any, None]:
    """The cases come beside any tests that pytest itself finds in the class."""
    outcome = yield
    if not isinstance(obj, type) or "_vervet_cases" not in vars(obj):
        return
    cases = {case: make_case(obj, options, collector.config) for case, options in vars(obj)["_vervet_cases"].items()}
    found = outcome.get_result() or []
    others = found if isinstance(found, list) else [found]
    # For these, pytest only warns that it cannot make an instance.
    has_constructor = any(getattr(obj, method) is not getattr(object, method) for method in ("__init__", "__new__"))
    if any(type(other) is pytest.Class for other in others) and has_constructor:
        others = []
        if methods := [member for member, value in inspect.getmembers(obj) if collector.istestfunction(value, member)
                       or (isinstance(value, type) and collector.istestclass(value, member))]:
            cases["own tests"] = make_refusal(obj, methods)
    create: Callable[..., pytest.Function] = pytest.Function.from_parent
    outcome.force_result([*(create(collector, name=f"{name}[{case}]", callobj=code) for case, code in cases.items()),
                          *others])


# As a decorator, this would hide the function's type under older versions of pytest.
pytest.hookimpl(hookwrapper=True)(pytest_pycollect_makeitem)
