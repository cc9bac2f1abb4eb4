"""Reading and writing the `.npz` archives, free of pickle, that hold models, episodes and checkpoints."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.npyio import NpzFile

from edi_marl_ros import files
from edi_marl_ros.errors import UserError

MAX_BYTES = 2**28


def write(path: Path, arrays: Mapping[str, Any], compress: bool = False) -> None:
    """Write arrays by name. An interrupted write leaves what was there before."""
    with files.replacing(path) as scratch, scratch.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, **arrays)


@contextmanager
def opened(path: Path, what: str, limit: int | None = MAX_BYTES) -> Iterator[Mapping[str, np.ndarray]]:
    """Yield an archive's arrays, if they unpack to no more than `limit` bytes."""
    with path.open("rb") as file, reading(path, what), NpzFile(file, allow_pickle=False) as arrays:
        if limit and arrays.zip and sum(entry.file_size for entry in arrays.zip.infolist()) > limit:
            raise UserError(f"{what} may unpack to at most {limit >> 20} MiB")
        yield arrays


@contextmanager
def reading(path: Path, what: str) -> Iterator[None]:
    """Turn whatever a spoilt file makes its reader raise into one message."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except Exception as error:
        lack = "something is missing: " * isinstance(error, KeyError)
        raise UserError(f"{path} is damaged or is not {what}: {lack}{error}") from None


def check_format(found: int, newest: int) -> None:
    """Refuse a file whose format is newer than this release can read."""
    if found > newest:
        raise UserError(f"this release reads up to format {newest}, not {found}; upgrade edi_marl_ros")
