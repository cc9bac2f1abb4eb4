"""The error that a user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """A mistake in what the user gave. Commands print its message and no traceback."""


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """Describe a name that is not among `known`, with the nearest one that is."""
    names = list(known)
    nearest = get_close_matches(name, names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return UserError(f"unknown {what} {name!r}; {hint}")
