"""The decorator that names a class's model and its test cases. The plugin collects them."""
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

Class = TypeVar("Class", bound=type)
DEFAULT_CASES = {"cover": (), "monkey": ("--monkey", "smart", "--steps", "1000")}


def model(path: str | Path, *options: str,
          cases: Mapping[str, Sequence[str]] = DEFAULT_CASES) -> Callable[[Class], Class]:
    """Makes a pytest case for each of `cases`. The path is relative to the file that defines the class."""
    if "_pytest.config" in sys.modules and "vervet.plugin" not in sys.modules:
        raise RuntimeError("no case would run without the plugin; install the package, or pass -p vervet.plugin")
    if not cases or any(isinstance(own, str) for own in cases.values()):
        raise ValueError("cases must give a list of options for each name, as in {'pairs': ['--cover', 'pairs']}")

    def mark(cls: Class) -> Class:
        file = Path(sys.modules[cls.__module__].__file__ or "").parent / path
        setattr(cls, "_vervet_cases", {name: (str(file), *options, *own) for name, own in cases.items()})
        return cls

    return mark
