"""Named tasks, policies, rewards and triggers that users can add to without editing the package."""

import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from edi_marl_ros.errors import UserError, unknown

VARIABLE = "EDI_MARL_PLUGINS"

F = TypeVar("F", bound=Callable[..., object])

_ran: set[str] = set()


class Registry(Generic[F]):
    """Functions by name. Used as a decorator, it adds one.

    Configs and models only ever hold the name, so opening one runs none of its own code. The Python files listed in
    `EDI_MARL_PLUGINS` are run before a name is checked, which reaches every node and worker that a command starts.
    """

    def __init__(self, what: str) -> None:
        self.what = what
        self.functions: dict[str, F] = {}

    def __call__(self, function: F) -> F:
        """Add a function or a class under its own name, in lower case."""
        name = function.__name__.lower()
        if name in self.functions and self.is_shipped(name):
            raise UserError(f"the {self.what} {name!r} is shipped, and models know it by name; give yours another")
        self.functions[name] = function
        return function

    def __getitem__(self, name: str) -> F:
        if name not in self.functions:
            self.check(name)
        return self.functions[name]

    def __contains__(self, name: str) -> bool:
        for path in _paths():
            if path not in _ran:
                _run(path)
        return name in self.functions

    def check(self, name: str) -> None:
        """Refuse a name that is neither shipped nor in the user's files."""
        if name not in self:
            raise UserError(f"{unknown(self.what, name, self.functions)} (your own go in a file named by {VARIABLE})")

    def is_shipped(self, name: str) -> bool:
        """Return whether a name is the package's own, and not a user's."""
        return str(self[name].__module__).startswith(f"{__package__}.")

    def sources(self, name: str) -> list[bytes]:
        """Return the contents of the user's files, unless the name is shipped and so cannot depend on them."""
        return [] if self.is_shipped(name) else [Path(path).read_bytes() for path in _paths()]


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """Turn whatever a user's code raises into one message that names it and its line."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        ours = (str(Path(__file__).parent), sys.prefix, sys.base_prefix)
        theirs = [at for at in traceback.extract_tb(error.__traceback__) if not at.filename.startswith(ours)]
        place = f" at {Path(theirs[-1].filename).name}, line {theirs[-1].lineno}" if theirs else ""
        raise UserError(f"{what} failed{place}: {type(error).__name__}: {error}") from error


def _paths() -> list[str]:
    return [path for path in os.environ.get(VARIABLE, "").split(os.pathsep) if path]


def _run(path: str) -> None:
    _ran.add(path)  # The file itself may load a model, which checks names.
    try:
        runpy.run_path(path)
    except Exception as error:
        _ran.remove(path)
        lines = [f", line {at.lineno}" for at in traceback.extract_tb(error.__traceback__) if at.filename == path]
        raise UserError(f"{VARIABLE} names {path}{''.join(lines[-1:])}: {error}") from error
