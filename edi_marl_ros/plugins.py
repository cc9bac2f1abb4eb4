"""Named functions that users can add to without editing the package."""

import os
import runpy
from collections.abc import Callable
from functools import cache
from typing import Generic, TypeVar

from edi_marl_ros.errors import UserError, unknown

VARIABLE = "EDI_MARL_PLUGINS"

F = TypeVar("F", bound=Callable[..., object])


class Registry(Generic[F]):
    """Functions by name. Used as a decorator, it adds one.

    Configs and models only ever hold the name, so opening one runs no code. The Python files listed in
    `EDI_MARL_PLUGINS` are run when a name is missing, which reaches every node and worker that a command starts.
    """

    def __init__(self, what: str) -> None:
        self.what = what
        self.functions: dict[str, F] = {}

    def __call__(self, function: F) -> F:
        """Add a function under its own name."""
        self.functions[function.__name__.lower()] = function
        return function

    def __getitem__(self, name: str) -> F:
        if name not in self.functions:
            _run(os.environ.get(VARIABLE, ""))
        if name not in self.functions:
            raise UserError(f"{unknown(self.what, name, self.functions)} (your own go in a file named by {VARIABLE})")
        return self.functions[name]


@cache
def _run(paths: str) -> None:
    for path in filter(None, paths.split(os.pathsep)):
        runpy.run_path(path)
