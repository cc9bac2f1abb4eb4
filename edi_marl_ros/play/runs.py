"""The run folder, in which every base records its episodes: `run.json` and one `.npz` an episode, with no pickle."""

import json
import math
import time
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edi_marl_ros import config, files
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.rules import Game
from edi_marl_ros.play.record import Record
from edi_marl_ros.play.score import Score

FORMAT = 1


class Played(NamedTuple):
    """One finished episode."""

    trigger: str
    seed: int
    number: int
    score: Score
    closest: float
    """The least distance between two predators at any tick."""
    missed: int
    """Robot-steps for which the supervisor had no fresh pose, or a predator made no decision."""
    record: Record
    closest_to_prey: float = math.inf
    """The least distance between a predator and the prey at any tick."""


@dataclass(frozen=True)
class Run:
    """The episodes that one model played on one base."""

    model: str
    prey: str
    """The model whose prey played; empty for the model's own."""
    base: str
    game: Game
    folder: Path

    def __len__(self) -> int:
        return sum(1 for _ in self._files())

    def has(self, index: int) -> bool:
        """Return whether the episode at this place in the run has ended."""
        return self._file(index).is_file()

    def add(self, played: Played, index: int | None = None) -> None:
        """Write an episode, by default after the last."""
        result = played._asdict() | {"score": played.score.means()}
        del result["record"]
        arrays: dict[str, Any] = played.record._asdict() | {"result": json.dumps(result)}
        with files.replacing(self._file(len(self) if index is None else index)) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)

    def episode(self, index: int) -> Played:
        """Read an episode by its place in the run, counted from 0."""
        if not self.has(index):
            raise UserError(f"{self.folder} has {len(self)} episodes, counted from 0, and no episode {index}")
        return _played(self._file(index))

    def episodes(self) -> Iterator[Played]:
        """Read the episodes in the order in which they were played."""
        return map(_played, sorted(self._files()))

    def means(self) -> dict[str, dict[str, float]]:
        """Return each trigger's per-episode means and its number of `episodes`."""
        totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(Score._fields)))
        counts: Counter[str] = Counter()
        for played in self.episodes():
            totals[played.trigger] += played.score
            counts[played.trigger] += 1
        return {name: Score(*totals[name] / n).means() | {"episodes": n} for name, n in counts.items()}

    def _file(self, index: int) -> Path:
        return self.folder / "episodes" / f"{index:08}.npz"

    def _files(self) -> Iterator[Path]:
        return (self.folder / "episodes").glob("[0-9]*.npz")


def reserve(folder: str | Path, base: str) -> Path:
    """Return an empty folder for a run: the one named or, if none is, a new one under `runs`."""
    if folder:
        path = Path(folder).expanduser().absolute()
        path.mkdir(parents=True, exist_ok=True)
        if any(path.iterdir()):
            raise UserError(f"{path} is not empty; name a new folder, since a run never overwrites another")
        return path
    name = time.strftime(f"{base}-%Y%m%d-%H%M%S")
    for copy in count(1):
        path = Path("runs", name if copy == 1 else f"{name}-{copy}").absolute()
        with suppress(FileExistsError):
            path.mkdir(parents=True)
            break
    return path


def create(folder: str | Path, model: str, prey: str, base: str, game: Game) -> Run:
    """Begin a run in a folder that is new or empty."""
    run = Run(model, prey, base, game, reserve(folder, base))
    (run.folder / "episodes").mkdir()
    header = {"format": FORMAT, "model": model, "prey": prey, "base": base, "game": asdict(game)}
    with files.replacing(run.folder / "run.json") as scratch:
        scratch.write_text(json.dumps(header, indent=2))
    return run


def is_run(path: str | Path) -> bool:
    """Return whether a path is a run folder."""
    return (Path(path).expanduser() / "run.json").is_file()


def read(folder: str | Path) -> Run:
    """Open a run, which may still be growing."""
    if not is_run(folder):
        raise UserError(f"{folder} is not a run folder: it has no run.json")
    path = Path(folder).expanduser() / "run.json"
    with _reading(path):
        header = json.loads(path.read_bytes())
        if header["format"] > FORMAT:
            raise UserError(f"this release reads runs up to format {FORMAT}, not {header['format']}")
        return Run(header["model"], header["prey"], header["base"], config.build(Game, header["game"]), path.parent)


def _played(path: Path) -> Played:
    with _reading(path), np.load(path, allow_pickle=False) as archive:
        result = json.loads(str(archive["result"]))
        score = Score(*(result["score"][name] for name in Score().means()))
        return Played(**result | {"score": score, "record": Record(*(archive[name] for name in Record._fields))})


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"cannot read {path}: {error}") from None
