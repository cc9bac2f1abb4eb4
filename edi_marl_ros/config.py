"""Typed settings from YAML. Each settings class lives beside the code that it steers."""

import itertools
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import yaml

from edi_marl_ros.errors import UserError, check_known, check_once, unknown
from edi_marl_ros.settings import Keyword, NotBlank, OpenSettings, hints

MAX_BYTES = 200_000
BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NULLS = ("", "~", "null", "none")

T = TypeVar("T")


def load(kind: type[T], path: Path) -> T:
    """Read a YAML file as settings of the given class."""
    with naming(path):
        return build(kind, read(path))


@contextmanager
def naming(place: Path | str) -> Iterator[None]:
    """Put a file's name, or the like, before any mistake found in it."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def read(path: Path) -> Any:
    """Parse a YAML file."""
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"a settings file may have at most {MAX_BYTES:,} bytes")
    if (data := parse(path.read_bytes())) == "":
        raise UserError("the file holds no settings")
    return data


def parse(text: str | bytes) -> Any:
    """Parse YAML, leaving every scalar as text: only the declared type says what `1e-3` or `no` means."""
    try:
        data = yaml.load(text, _Loader)
        _count(data, itertools.count())
        return "" if data is None else data
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError("not valid YAML: " + " ".join(str(error).split())) from None


def listed(text: str) -> list[str]:
    """Split a launch argument such as `a,b` or `['a', 'b']` into its items."""
    return [item for part in text.split(",") if (item := part.strip("[]'\" "))]


def dump(settings: Any) -> str:
    """Write settings as YAML that `load` reads back."""
    return yaml.safe_dump(plain(settings), sort_keys=False, allow_unicode=True)


def dotted(data: Any, key: str = "") -> dict[str, Any]:
    """Flatten parsed data to the dotted keys that `override` takes."""
    flat: dict[str, Any] = {}
    for name, item in _mapping(data, key).items():
        inner = f"{key}.{name}".lstrip(".").lower()
        values = dotted(item, inner) if isinstance(item, Mapping) else {inner: item}
        check_once([*flat, *values])
        flat |= values
    return flat


def plain(settings: Any) -> Any:
    """Return settings as the dictionaries, lists and scalars that `build` reads."""
    if isinstance(settings, OpenSettings):
        return settings.settings()
    if is_dataclass(settings):
        return {field.name: plain(getattr(settings, field.name)) for field in fields(settings)}
    return [plain(item) for item in settings] if isinstance(settings, tuple) else settings


def override(settings: T, changes: Mapping[str, Any], key: str = "") -> T:
    """Return the settings with values replaced by dotted key, such as `{"game.robots": 3}`."""
    if isinstance(settings, OpenSettings):
        return settings.changed(changes, key)
    kind: Any = type(settings)
    data = {name: getattr(settings, name) for name in hints(kind)}
    inner: dict[str, dict[str, Any]] = {}
    for dotted_key, value in dotted(changes).items():
        name, _, rest = dotted_key.partition(".")
        if rest:
            inner.setdefault(name, {})[rest] = value
        elif not (value == "" and _is_section(data.get(name))):  # A section left empty changes nothing.
            data[name] = value
            inner.pop(name, None)
    for name, values in inner.items():
        section = data.get(name)
        data[name] = override(section, values, f"{key}.{name}".lstrip(".")) if _is_section(section) else values
    return build(kind, data, key)


def build(hint: Any, data: Any, key: str = "") -> Any:
    """Convert parsed data to the declared type. `key` names the place in messages."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any or (type(data) is hint and _is_section(data)):
        return data
    if hint == Keyword:
        return build(str, data, key).lower()
    if origin is Annotated:
        for rule in arguments[1:]:
            if isinstance(rule, NotBlank) and data == "":
                raise UserError(f"{key} has no value; {rule.advice}")
        return build(arguments[0], data, key)
    if origin in (Union, UnionType):
        return None if _is_null(data) else build(arguments[0], data, key)
    if origin is tuple:
        items = data if isinstance(data, list | tuple) else [data]
        kinds = [arguments[0]] * len(items) if arguments[-1] is ... else arguments
        if len(kinds) != len(items):
            raise UserError(f"{key} must be a list of {len(kinds)} values, not {len(items)}")
        return tuple(build(kind, item, key) for kind, item in zip(kinds, items, strict=True))
    if origin is dict:
        return {name: build(arguments[1], item, f"{key}.{name}") for name, item in _mapping(data, key).items()}
    if is_dataclass(hint):
        return _section(hint, data, key)
    if isinstance(hint, type) and issubclass(hint, OpenSettings):
        return hint().changed(_mapping(data, key), key)
    return _scalar(hint, data, key)


def _section(kind: Any, data: Any, key: str) -> Any:
    known, prefix = hints(kind), f"{key}." if key else ""
    given = {name.lower(): item for name, item in _mapping(data, key).items()}
    check_known("key", [prefix + name for name in given], [prefix + name for name in known])
    for field in fields(kind):
        if field.name not in given and field.default is MISSING and field.default_factory is MISSING:
            raise UserError(f"{prefix}{field.name} is missing")
    values = {name: build(known[name], item, prefix + name) for name, item in given.items()}
    try:
        return kind(**values)
    except UserError as error:
        raise UserError(f"{key}: {error}" if key else str(error)) from None


def _mapping(data: Any, key: str) -> Mapping[str, Any]:
    if data == "":
        return {}
    if not isinstance(data, Mapping):
        raise UserError(f"{key or 'the file'} must hold `key: value` lines")
    return data


def _scalar(hint: Any, data: Any, key: str) -> Any:
    if isinstance(data, Mapping | list | tuple):
        raise UserError(f"{key} must be a single value")
    text = str(data).strip()
    if hint is str:
        return text
    if hint is bool or get_origin(hint) is Literal:
        choices = BOOLEANS if hint is bool else {str(choice).lower(): choice for choice in get_args(hint)}
        if text.lower() not in choices:
            raise unknown(key, text, choices)
        return choices[text.lower()]
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (hint is int and not number.is_integer()):
        raise UserError(f"{key} must be a {'whole ' if hint is int else ''}number, not {text!r}")
    return hint(number)


def _count(data: Any, counter: Iterator[int]) -> None:
    """Refuse a file whose nested aliases stand for more values than any settings have."""
    if next(counter) > MAX_BYTES:
        raise UserError(f"its aliases expand to more than {MAX_BYTES:,} values")
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        _count(item, counter)


def _is_section(value: Any) -> bool:
    return is_dataclass(value) or isinstance(value, OpenSettings)


def _is_null(data: Any) -> bool:
    return data is None or (isinstance(data, str) and data.lower() in NULLS)


class _Loader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value).lower()) in seen:
                raise UserError(f"line {key.start_mark.line + 1} repeats the key {key.value!r}")
            seen.add(name)
        return super().construct_mapping(node, deep)
