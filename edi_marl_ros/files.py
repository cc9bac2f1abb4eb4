"""Where the shipped files are, and how to write one without ever leaving half of it."""

import os
import tempfile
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


def check_suffix(option: str, path: Path, suffix: str) -> None:
    """Stop if the file given for an option does not end in this suffix, in any letter case."""
    if path.suffix.lower() != suffix:
        raise UserError(f"{option} must name a {suffix} file, not {str(path)!r}")


def reserve_file(path: Path) -> None:
    """Stop before work whose result would replace a file, or could not be written."""
    with writing(path):
        if path.exists():
            raise UserError(f"{path} already exists; choose another name or remove it")
        _try_out(path.parent)


def reserve_folder(path: Path) -> None:
    """Make a folder for results. Stop if they would join others, or could not be written."""
    with writing(path):
        if path.is_dir() and any(path.iterdir()):
            raise UserError(f"{path} is not empty; name a new folder")
        _try_out(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it is whole."""
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb") as file:
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write a whole text file, or leave what was there before."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Name the path in a failure to write it."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror or error}") from None


def _try_out(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(b"0")
