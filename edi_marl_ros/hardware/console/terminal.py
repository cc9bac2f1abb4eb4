"""A terminal that gives single keys, and keeps a few lines up to date below all other output."""

import os
import select
import shutil
import signal
import sys
import termios
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Self

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)


class Terminal(ExitStack):
    """Takes over standard input and error for a `with` block. In a pipe or in the background, it only prints."""

    def __enter__(self) -> Self:
        self.closed = False
        """Whether the terminal is gone, or has sent a signal that would end or suspend the process."""
        self._shown: list[str] = []
        self.keyed, self._drawn = _in_front(0), _in_front(2)
        for number in SIGNALS:
            self.callback(signal.signal, number, signal.signal(number, self._close))
        if self.keyed:
            self.callback(_set_mode, termios.tcgetattr(0))
            mode = termios.tcgetattr(0)
            mode[0] &= ~termios.IXON  # Ctrl-S would hold up the screen, and the keys with it.
            mode[3] &= ~(termios.ICANON | termios.ECHO)
            mode[6][termios.VMIN], mode[6][termios.VTIME] = 1, 0
            _set_mode(mode)
        return self

    def keys(self) -> str:
        """Return what has been typed since the last call, without waiting."""
        if not self.keyed or self.closed or not select.select([0], [], [], 0)[0]:
            return ""
        typed = b""
        with suppress(OSError):
            typed = os.read(0, 1024)
        self.closed |= not typed
        return typed.decode(errors="replace")

    def show(self, panel: Sequence[str], news: str = "") -> None:
        """Print whole lines of `news`, and redraw the `panel` below them."""
        columns, rows = os.get_terminal_size(2) if self._drawn and os.isatty(2) else (0, 0)
        columns, rows = (columns, rows) if columns else shutil.get_terminal_size()
        lines = [line[at : at + columns - 1] for line in panel for at in range(0, len(line) or 1, columns - 1)]
        lines = lines[1 - rows :] if self._drawn else []
        if news or lines != self._shown:
            erase, self._shown = f"\x1b[{len(self._shown)}F\x1b[J" if self._shown else "", lines
            with suppress(OSError):
                print(erase + news + "".join(f"{line}\n" for line in lines), end="", file=sys.stderr, flush=True)

    def _close(self, number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # A write from the background would raise SIGTTOU for ever.
        self.closed = True


def _in_front(descriptor: int) -> bool:
    """Return whether a file is a terminal that this process may use without being suspended."""
    try:
        return os.tcgetpgrp(descriptor) == os.getpgrp()
    except OSError:
        return os.isatty(descriptor)


def _set_mode(mode: list) -> None:
    """Set the terminal's mode, and drop what was typed ahead."""
    with suppress(termios.error):
        termios.tcsetattr(0, termios.TCSAFLUSH, mode)
