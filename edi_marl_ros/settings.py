"""The base of all settings, and the limits that their fields declare."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Annotated, Any, Self, get_type_hints

from edi_marl_ros.errors import UserError


@dataclass(frozen=True)
class Range:
    """Inclusive limits of a number, as in `Annotated[int, Range(2, 16)]`."""

    low: float
    high: float
    reason: str = ""

    def check(self, name: str, value: float) -> None:
        """Refuse a value outside the limits."""
        if not self.low <= value <= self.high:
            reason = f": {self.reason}" if self.reason else ""
            raise UserError(f"{name} must be from {self.low:,} to {self.high:,}, not {value}{reason}")


@dataclass(frozen=True)
class NotBlank:
    """Marks an optional setting whose key must not be left without a value, because to omit it changes too much."""

    advice: str


Share = Annotated[float, Range(0, 1)]
Keyword = Annotated[str, "in any letter case"]
SEEDS = Range(0, 2**31 - 1)


@dataclass(frozen=True)
class Settings:
    """Base of all settings: checks each field's `Range`, however the object was made."""

    def __post_init__(self) -> None:
        kind: Any = type(self)
        for name, limits in _limits(kind):
            if (value := getattr(self, name)) is not None:
                for number in value if isinstance(value, tuple) else [value]:
                    limits.check(name, number)


class OpenSettings(ABC):
    """Settings whose keys are not fixed fields, such as a game's, which depend on its task."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Return all keys and their plain values."""

    @abstractmethod
    def changed(self, changes: Mapping[str, Any], key: str = "") -> Self:
        """Return these settings with values replaced by dotted key. `key` names their place in messages."""


@cache
def hints(kind: Any) -> dict[str, Any]:
    """Return a dataclass's declared types, with their limits."""
    declared = get_type_hints(kind, include_extras=True)
    return {field.name: declared[field.name] for field in fields(kind)}


@cache
def _limits(kind: Any) -> list[tuple[str, Range]]:
    """Return the limits that a class declares, and those of its bases: a new default does not lift them."""
    bases: list[Any] = [base for base in kind.__mro__ if is_dataclass(base)]
    declared = [item for base in bases for item in hints(base).items()]
    ranges = [(name, extra) for name, hint in declared for extra in getattr(hint, "__metadata__", ())]
    return list(dict.fromkeys((name, extra) for name, extra in ranges if isinstance(extra, Range)))
