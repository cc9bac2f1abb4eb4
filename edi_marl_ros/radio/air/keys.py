"""The fleet's key, and the file that holds it."""

import re
import secrets
from pathlib import Path

from edi_marl_ros import files
from edi_marl_ros.errors import UserError

KEY_BYTES = 32


def make_key(path: Path) -> None:
    """Write a new random key, as hexadecimal digits, to a new file that only its owner can read."""
    files.reserve_file(path)
    with files.replacing(path) as scratch:
        scratch.touch(0o600, exist_ok=False)
        scratch.write_text(secrets.token_hex(KEY_BYTES) + "\n")


def read_key(path: Path) -> bytes:
    """Read a key file. No refusal quotes its contents."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(1000).strip()
    except FileNotFoundError:
        raise UserError(
            f"there is no key file {path}; copy the fleet's, or make one with `edi-marl make-key`"
        ) from None
    except OSError as error:
        raise UserError(f"cannot read the key file {path}: {error.strerror}") from None
    if not re.fullmatch(f"[0-9a-fA-F]{{{2 * KEY_BYTES}}}", text):
        raise UserError(f"{path} is not a key file, which holds {2 * KEY_BYTES} hexadecimal digits in UTF-8")
    return bytes.fromhex(text)
