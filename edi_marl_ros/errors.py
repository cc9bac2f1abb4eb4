"""Errors for a user's mistakes, and the checks of names that raise them."""

from collections import Counter
from collections.abc import Collection, Iterable
from difflib import get_close_matches

Finding = tuple[bool, str]
"""Whether a check passed, and what it found or how to mend it."""


class UserError(ValueError):
    """A mistake in what the user gave. Commands print its message and no traceback."""


def unknown(what: str, name: str, known: Collection[str]) -> UserError:
    """Describe a name that is not among `known`, with the nearest one that is."""
    nearest = get_close_matches(name, known, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(known)}"
    return UserError(f"unknown {what} {name!r}; {hint}")


def check_known(what: str, names: Iterable[str], known: Collection[str]) -> None:
    """Refuse the first name that is not among `known`."""
    for name in names:
        if name not in known:
            raise unknown(what, name, known)


def check_once(names: Iterable[object]) -> None:
    """Refuse the first name that is repeated."""
    for name, count in Counter(names).items():
        if count > 1:
            raise UserError(f"{name} is given {'twice' if count == 2 else f'{count} times'}")
