"""Pictures of an episode: the robots, where their teammates believe them to be, and each broadcast."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import hsv_to_rgb, to_rgb
from matplotlib.figure import Figure
from PIL import Image

from edi_marl_ros import files
from edi_marl_ros.game.rules import Game
from edi_marl_ros.motion.drive import direction
from edi_marl_ros.play.forks import on_all_cores
from edi_marl_ros.play.record import Record

PAPER, FLOOR, LINE, FAINT, INK = "#0f1420", "#182032", "#2c3850", "#8d9bb5", "#eef2f8"
MARKS = ("#f2d16b", "#7ad9a6", "#e79ad0")
"""The colours of a task's own points, such as landmarks."""
LEGEND = {"◌": "where its team thinks it is", "◎": "broadcast"}
MAX_FRAMES, FRAMES_A_JOB = 250, 32
FRAME_MS, LAST_FRAME_MS = 80, 1500


def frame(record: Record, game: Game) -> np.ndarray:
    """Return the last moment of a record, which may be unfinished, as an RGB array."""
    return Picture(record, game).at(len(record.send))


def animate(record: Record, game: Game, path: str | Path) -> None:
    """Write an episode as a looping GIF."""
    picture, steps = Picture(record, game), len(record.send)
    write_gif(drawn(picture.at, np.linspace(0, steps, min(2 * steps + 1, MAX_FRAMES))), path)


def drawn(draw: Callable[[float], np.ndarray], times: np.ndarray) -> list[np.ndarray]:
    """Draw a frame for each time, on all cores."""

    def some(first: int) -> list[np.ndarray]:
        return [draw(time) for time in times[first : first + FRAMES_A_JOB]]

    jobs = [partial(some, first) for first in range(0, len(times), FRAMES_A_JOB)]
    return [frame for frames in on_all_cores(jobs) for frame in frames]


def write_gif(frames: Sequence[np.ndarray], path: str | Path) -> None:
    """Write RGB arrays as a looping GIF that lingers on the last."""
    images = [Image.fromarray(frame) for frame in frames]
    # With one palette for all frames, only the pixels that change are stored.
    sample = Image.fromarray(np.concatenate([np.asarray(image) for image in images[:: -max(len(images) // 8, 1)]]))
    # Large areas keep their exact colours, and the rest of the palette is spread over all others.
    common = [part for _, colour in sorted(sample.getcolors(2**24) or [])[-24:] for part in colour]  # type: ignore[attr-defined]
    palette = sample.quantize(103, Image.Quantize.MAXCOVERAGE)
    palette.putpalette([*common, *(palette.getpalette() or [])[: 3 * 103]])
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    with files.replacing(Path(path)) as scratch:
        first.save(scratch, "GIF", save_all=True, append_images=rest, duration=durations if rest else FRAME_MS, loop=0)


class Picture:
    """Draws what never changes once, and the rest for any time in steps."""

    SIZE, ARENA, TIMELINE = (6.4, 4.0), (0.025, 0.04, 0.575, 0.92), (0.635, 0.31, 0.335, 0.2)
    """Inches, and the places of two axes in shares of that."""
    RIPPLES: tuple[float, ...] = (0.0, 0.25)
    RIPPLE_REACH, RIPPLE_STEPS, TRAIL_STEPS = 0.4, 3.0, 7

    def __init__(self, record: Record, game: Game) -> None:
        self.record, self.game, self.pose = record, game, record.pose.copy()
        self.pose[..., 2] = np.unwrap(self.pose[..., 2], axis=0)
        self.shown = [name for name in record.scores if name not in ("messages", "return")][:2] or ["return"]
        self.points = [field.name for field in game.shapes.state.fields if field.kind == "point"]
        hues = (0.55 + np.arange(game.robots) / game.robots + 0.03 * (np.arange(game.robots) > 0)) % 1
        self.colours = np.array(
            [*(hsv_to_rgb((hue, 0.68, 1.0)) for hue in hues), *[to_rgb(INK)] * (len(game.names) - game.robots)]
        )
        self.radii = np.array(game.task.radii)
        self.figure = Figure(self.SIZE, 100, facecolor=PAPER)
        self.canvas = FigureCanvasAgg(self.figure)
        edge = game.arena + self.radii.max()
        self.arena = self._axes(self.ARENA, (-edge, edge), (-edge, edge))
        self.timeline = self._axes(self.TIMELINE, (-1, game.steps), (game.robots - 0.5, -0.5))
        self.numbers = self._label()
        self.canvas.draw()
        self.backdrop = self.canvas.copy_from_bbox(self.figure.bbox)

    def at(self, time: float) -> np.ndarray:
        """Return the RGB array of a moment."""
        self.canvas.restore_region(self.backdrop)
        done, pose = int(time), self._pose(time)
        self._draw_points(done)
        if len(self.record.send):
            self._draw_beliefs(time, pose[:, :2])
        self._draw_broadcasts(time)
        self._draw_robots(self.pose[max(done - self.TRAIL_STEPS, 0) : done + 1], pose)
        for text, value in zip(self.numbers, self._figures(done), strict=False):
            text.set_text(value)
            self.figure.draw_artist(text)
        return np.asarray(self.canvas.buffer_rgba())[..., :3].copy()

    def _pose(self, time: float) -> np.ndarray:
        done = int(time)
        return self.pose[done] + (time - done) * (self.pose[min(done + 1, len(self.pose) - 1)] - self.pose[done])

    def _belief(self, time: float) -> np.ndarray:
        return np.asarray(self.record.belief[min(int(time), len(self.record.send) - 1)])

    def _figures(self, step: int) -> Sequence[str]:
        values = (self.record.scores[name][step] for name in self.shown)
        figures = (f"{value:.{2 if abs(value) < 2 else 1}f}".rstrip("0").removesuffix(".") for value in values)
        return [str(self.record.send[: step + 1].sum()), *figures]

    def _axes(self, place: tuple[float, float, float, float], x: tuple[float, float], y: tuple[float, float]) -> Any:
        axes = self.figure.add_axes(place, xlim=x, ylim=y, xticks=[], yticks=[], facecolor=FLOOR)
        axes.spines[:].set_color(LINE)
        return axes

    def _label(self) -> list[Any]:
        """Write the captions and the legend, and return the places of the running numbers."""
        game, text = self.game, self.figure.text
        self.arena.plot(0, 0, "+", color=LINE, markersize=10)
        self.timeline.hlines(range(game.robots), -1, game.steps, LINE, linewidth=0.7)
        text(0.635, 0.925, f"messages (always sending: {game.robots * game.steps})", color=FAINT, size=9)
        for x, name in zip((0.635, 0.83), self.shown, strict=False):
            text(x, 0.72, name.replace("_", " "), color=FAINT, size=9, parse_math=False)
        text(0.635, 0.53, "broadcasts over time", color=FAINT, size=9)
        team, *others = game.task.groups
        legend = [
            *((symbol, self.colours[0], meaning) for symbol, meaning in {"●": team.name, **LEGEND}.items()),
            *(("•", INK, group.name) for group in others),
            *(("○", colour, name) for name, colour in zip(self.points, cycle(MARKS))),
        ]
        for row, (symbol, colour, meaning) in enumerate(legend):
            height = 0.25 - min(0.058, 0.21 / (len(legend) - 1)) * row
            text(0.648, height, symbol, color=colour, size=13, ha="center", va="center")
            text(0.672, height, meaning.replace("_", " "), color=FAINT, size=9, va="center", parse_math=False)
        places = ((0.635, 0.8, 28), (0.635, 0.625, 20), (0.83, 0.625, 20))
        return [text(x, y, "", color=INK, size=size, weight="bold", animated=True) for x, y, size in places]

    def _draw_points(self, step: int) -> None:
        for name, colour in zip(self.points, cycle(MARKS)):
            points, radius = self.record.fields[name][step].reshape(-1, 2), self.game.task.drawn_radii.get(name, 0.025)
            self._discs(points, radius, facecolors=[(*to_rgb(colour), 0.3)], edgecolors=colour, linewidths=1.2)

    def _draw_beliefs(self, time: float, position: np.ndarray) -> None:
        belief, seats = self._belief(time), np.arange(self.game.robots)
        senders = (seats[:, None] + seats) % len(seats)
        ghosts = np.unique(np.dstack([belief, senders])[:, 1:].reshape(-1, 3), axis=0)
        place, sender = ghosts[:, :2], ghosts[:, 2].astype(int)
        self._lines(self.arena, np.stack([place, position[sender]], 1), self.colours[sender], 0.8, alpha=0.4)
        self._discs(place, self.radii[0], edgecolors=self.colours[sender], linestyles=[(0, (2, 1.5))], linewidths=1.3)

    def _draw_broadcasts(self, time: float) -> None:
        step, sender = np.nonzero(self.record.send[: int(time) + 1])
        marks = np.stack([np.stack([step, sender + side], -1) for side in (-0.36, 0.36)], 1)
        self._lines(self.timeline, marks, self.colours[sender], 2.0)
        self._lines(self.timeline, [[(time, -1), (time, self.game.robots)]], FAINT, 0.8)
        for lag in self.RIPPLES:
            age = (time + 0.5 - step) / self.RIPPLE_STEPS - lag
            shown = (age > 0) & (age < 1 - lag)
            fading = np.column_stack([self.colours[sender[shown]], 1 - age[shown]])
            place = self.pose[step[shown], sender[shown], :2]
            self._discs(place, self.radii[0] + self.RIPPLE_REACH * age[shown], edgecolors=fading, linewidths=2.2)

    def _draw_robots(self, past: np.ndarray, pose: np.ndarray) -> None:
        position, path = pose[:, :2], np.concatenate([past, pose[None]])[..., :2]
        if halos := self.game.task.halos(position):
            self._discs(position[[*halos]], [*halos.values()], facecolors=self.colours[[*halos]], alpha=0.12)
        self._lines(self.arena, path.swapaxes(0, 1), self.colours, 2.5, alpha=0.3, capstyle="round")
        self._discs(position, self.radii, facecolors=self.colours, edgecolors=FLOOR)
        if self.game.environment != "particle":
            nose = position + self.radii[:, None] * direction(pose[:, 2])
            self._lines(self.arena, np.stack([position, nose], 1), PAPER, 1.8)

    def _discs(self, centres: np.ndarray, radii: Any, **style: Any) -> None:
        size, style = 2 * np.asarray(radii), {"facecolors": "none", "offset_transform": self.arena.transData} | style
        self._draw(self.arena, EllipseCollection(size, size, 0, units="xy", offsets=centres, **style))

    def _lines(self, axes: Any, segments: Any, colours: Any, width: float, **style: Any) -> None:
        self._draw(axes, LineCollection(segments, colors=colours, linewidths=width, **style))

    def _draw(self, axes: Any, collection: Any) -> None:
        axes.draw_artist(axes.add_collection(collection, autolim=False))
        collection.remove()
