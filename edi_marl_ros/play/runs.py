"""Recorded runs: a folder with `run.json` and one `.npz` an episode, the same from any simulator or real robots."""

import json
import logging
import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edi_marl_ros import archive, config, files
from edi_marl_ros.comm.link import Link
from edi_marl_ros.errors import UserError
from edi_marl_ros.game.names import named
from edi_marl_ros.game.rules import Game
from edi_marl_ros.game.state import State
from edi_marl_ros.play.record import Record, by_step
from edi_marl_ros.play.score import Score, add_step, means, no_score, overall

FORMAT = 2
NAMED = ("fields", "scores")
"""The parts of a `Record` that hold arrays by name. Format 1 lacks them."""


class Played(NamedTuple):
    """One finished episode."""

    trigger: str
    seed: int
    number: int
    score: Score
    closest: float
    """The least distance between two robots of the team at any tick."""
    missed: int
    """Robot-steps for which the supervisor had no fresh pose, or a robot made no decision. Any make it broken."""
    record: Record
    closest_to_prey: float = math.inf
    """The least distance between a robot of the team and any other at any tick."""
    heartbeat: int | None = None
    """The silent steps after which a robot sent anyway, or 0 for none. Format 1 did not record it."""


@dataclass(frozen=True)
class Floor:
    """How the game's units, which records use, map to the lab's metres and seconds."""

    scale: float = 1.0
    """Real metres in one metre of the game."""
    stretch: float = 1.0
    """The base's seconds in one second of the game."""
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The arena's centre in the frame `map`, in real metres, and the angle of its x axis in radians."""


@dataclass(frozen=True)
class Run:
    """The episodes that one model played on one `base`, which names the simulator or the robots."""

    model: str
    prey: str
    """The model whose opponent played; empty for the model's own."""
    base: str
    game: Game
    folder: Path
    link: Link | None = None
    """The simulated link. Format 1 recorded neither this nor `waypoints`."""
    waypoints: str | None = None
    """Who made the waypoints: `supervisor` or `onboard`."""
    floor: Floor | None = None
    """Where the game lay in the lab. Format 1 did not record it."""

    def __len__(self) -> int:
        return sum(1 for _ in self._files())

    def has(self, index: int) -> bool:
        """Return whether the episode at this place in the run has ended."""
        return self._file(index).is_file()

    def add(self, played: Played, index: int | None = None) -> None:
        """Write an episode, by default after the last."""
        result = played._asdict() | {"score": means(played.score)}
        del result["record"]
        path = self._file(len(self) if index is None else index)
        arrays = played.record._asdict()
        arrays |= {f"{part}/{name}": values for part in NAMED for name, values in arrays.pop(part).items()}
        archive.write(path, arrays | {"result": json.dumps(result)})

    def episode(self, index: int) -> Played:
        """Read an episode by its place in the run, counted from 0."""
        if not self.has(index):
            raise UserError(f"{self.folder} has {len(self)} episodes, counted from 0, and no episode {index}")
        return _played(self._file(index), self.game)

    def episodes(self) -> Iterator[Played]:
        """Read the episodes in the order in which they were played."""
        return (_played(path, self.game) for path in sorted(self._files()))

    def broken(self) -> dict[str, int]:
        """Count each trigger's episodes in which a robot missed a step. Their scores say nothing of the team."""
        return Counter(played.trigger for played in self.episodes() if played.missed)

    def whole_episodes(self) -> Iterator[Played]:
        """Read the episodes that are not broken, and log a warning if that leaves any out."""
        if broken := self.broken():
            counts = ", ".join(f"{number} with {trigger}" for trigger, number in broken.items())
            logging.getLogger(__name__).warning(
                "%s: left out episodes in which a robot missed steps: %s", self.folder, counts
            )
        return (played for played in self.episodes() if not played.missed)

    def scores(self) -> dict[str, list[Score]]:
        """Return each trigger's scores, for each whole episode."""
        scores: dict[str, list[Score]] = {}
        for played in self.whole_episodes():
            scores.setdefault(played.trigger, []).append(played.score)
        return scores

    def means(self) -> dict[str, dict[str, float]]:
        """Return each trigger's means over its whole episodes, and the number of those `episodes`."""
        return {trigger: overall(scores) for trigger, scores in self.scores().items()}

    def _file(self, index: int) -> Path:
        return self.folder / "episodes" / f"{index:08}.npz"

    def _files(self) -> Iterator[Path]:
        return (self.folder / "episodes").glob("[0-9]*.npz")


def reserve(folder: str | Path, base: str) -> Path:
    """Return an empty folder for a run: the one named or, if none is, a new one under `runs`."""
    path = (Path(folder).expanduser() if folder else _fresh_folder(base)).absolute()
    files.reserve_folder(path)
    return path


def create(
    folder: str | Path,
    model: str,
    prey: str,
    base: str,
    game: Game,
    link: Link | None = None,
    waypoints: str | None = None,
    floor: Floor | None = None,
) -> Run:
    """Begin a run in a folder that is new or empty."""
    run = Run(model, prey, base, game, reserve(folder, base), link, waypoints, floor)
    (run.folder / "episodes").mkdir()
    header = {"format": FORMAT, "model": model, "prey": prey, "base": base, "game": game.settings()}
    header["names"] = game.names
    played_on = {"link": link and asdict(link), "waypoints": waypoints, "floor": floor and asdict(floor)}
    files.write_text(run.folder / "run.json", json.dumps(header | played_on, indent=2))
    return run


def is_run(path: str | Path) -> bool:
    """Return whether a path is a run folder."""
    return (Path(path).expanduser() / "run.json").is_file()


def read(folder: str | Path) -> Run:
    """Open a run, which may still be growing."""
    if not is_run(folder):
        raise UserError(f"{folder} is not a run folder: it has no run.json")
    path = Path(folder).expanduser() / "run.json"
    text = path.read_bytes()
    with archive.reading(path, "a run's header"):
        header = json.loads(text)
        archive.check_format(header["format"], FORMAT)
        game, link = config.build(Game, header["game"]), header.get("link") and config.build(Link, header["link"])
        game, floor = named(game, header.get("names", game.names)), header.get("floor")
        played_on = link, header.get("waypoints"), floor and config.build(Floor, floor)
        return Run(header["model"], header["prey"], header["base"], game, path.parent, *played_on)


def _played(path: Path, game: Game) -> Played:
    with archive.opened(path, "an episode") as arrays:
        fields, scores = (
            {key.removeprefix(f"{part}/"): arrays[key] for key in arrays if key.startswith(f"{part}/")}
            for part in NAMED
        )
        pose, send = arrays["pose"], arrays["send"]
        record = Record(
            pose, arrays["belief"], arrays["zeta"], send, fields, scores or _format_1_scores(game, pose, send)
        )
        return Played(**json.loads(str(arrays["result"])), record=record)


def _format_1_scores(game: Game, pose: np.ndarray, send: np.ndarray) -> dict[str, np.ndarray]:
    """Work out the running scores, which in tag follow from the positions."""
    states, scores = [State.at_rest(now[:, :2], now[:, 2]) for now in pose], [no_score(game)]
    for step, sent in enumerate(send):
        scores.append(add_step(game, scores[-1], step, states[step], states[step + 1], sent))
    return by_step(scores)


def _fresh_folder(base: str) -> Path:
    with files.writing(Path("runs")):
        Path("runs").mkdir(exist_ok=True)
    name = time.strftime(f"{base}-%Y%m%d-%H%M%S")
    for copy in count(1):
        path = Path("runs", name if copy == 1 else f"{name}-{copy}")
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path
