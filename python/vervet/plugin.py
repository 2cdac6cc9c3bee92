"""The pytest plugin, which collects the cases of each class that has `@vervet.model`."""
import sys
from collections.abc import Callable, Sequence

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


def make_case(cls: type, arguments: Sequence[str]) -> Callable[[pytest.Config], None]:
    def case(pytestconfig: pytest.Config) -> None:
        model, *options = arguments
        for name in OVERRIDES:
            if (value := override(pytestconfig, name)) is not None:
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


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> list[pytest.Function] | None:
    if not isinstance(obj, type) or "_vervet_cases" not in vars(obj):
        return None
    create: Callable[..., pytest.Function] = pytest.Function.from_parent
    return [create(collector, name=f"{name}[{case}]", callobj=make_case(obj, arguments))
            for case, arguments in vars(obj)["_vervet_cases"].items()]
