"""Where the shipped files are, and how to write one without ever leaving half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from edi_marl_ros.errors import UserError


@cache
def share() -> Path:
    """Return the folder that holds `models`, `config`, `worlds` and so on, in a checkout or an installation."""
    parents = Path(__file__).resolve().parents
    candidates = [parents[1], *(parent / "share" / "edi_marl_ros" for parent in parents)]
    return next(folder for folder in candidates if (folder / "package.xml").is_file())


def find(name: str | Path, folder: str, suffix: str) -> Path:
    """Resolve a path, or the name of a file shipped in `folder`, such as `tag` in `models`."""
    path = Path(name).expanduser()
    shipped = {file.stem: file for file in sorted((share() / folder).glob(f"*{suffix}"))}
    if path.is_file():
        return path
    if str(name).lower() in shipped:
        return shipped[str(name).lower()]
    if path.parent == Path(folder) and path.stem in shipped:
        return shipped[path.stem]
    raise UserError(f"{str(name)!r} is neither a file nor a name shipped in {folder} ({', '.join(shipped)})")


def refuse_existing(path: Path) -> None:
    """Stop before work whose result would replace a file, or join those of a folder."""
    if path.is_file() or (path.is_dir() and any(path.iterdir())):
        raise UserError(f"{path} already exists; choose another name or remove it")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        with scratch.open("rb") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if scratch.exists():
            scratch.unlink()
