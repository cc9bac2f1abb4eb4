"""The base of all settings, and the limits that their fields declare."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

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


Share = Annotated[float, Range(0, 1)]
Keyword = Annotated[str, "in any letter case"]
SEEDS = Range(0, 2**31 - 1)


@dataclass(frozen=True)
class Settings:
    """Base of all settings: checks each field's `Range`, however the object was made."""

    def __post_init__(self) -> None:
        kind: Any = type(self)
        for name, hint in hints(kind).items():
            value = getattr(self, name)
            if get_origin(hint) is Annotated and hint != Keyword and value is not None:
                for number in value if isinstance(value, tuple) else [value]:
                    get_args(hint)[1].check(name, number)


@cache
def hints(kind: Any) -> dict[str, Any]:
    """Return a dataclass's declared types, with their limits."""
    return get_type_hints(kind, include_extras=True)
