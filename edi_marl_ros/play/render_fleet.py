"""A picture of a fleet that is guarded by messages, beside the same fleet sending at every step."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection

from edi_marl_ros.motion.drive import TICKS
from edi_marl_ros.motion.guard import HalfPlanes
from edi_marl_ros.motion.lines.keeping import limits
from edi_marl_ros.play.evaluate import Trial, begin, play
from edi_marl_ros.play.record import Record, recorded
from edi_marl_ros.play.render import FAINT, INK, Picture, drawn, write_gif
from edi_marl_ros.team.model import Model

SHOWN_STEPS = 36
LEGENDS = (
    {"★": "a robot's private goal", "◌": "where its team thinks it is"},
    {"◎": "a broadcast", "⬟": "the floor that its guard allows it"},
)


def animate_fleet(model: Model, trial: Trial, path: str | Path) -> Record:
    """Write the beginning of a trial's first episode as a looping GIF. Returns the whole episode."""
    trigger = model.mind.trigger
    title = "Sending when it matters" if trigger.rule == "learned" else f"Sending by {trigger}"
    left = _Panel(model, trial, title, LEGENDS[0])
    right = _Panel(model.using("always"), trial, "Sending at every step", LEGENDS[1])
    times = np.arange(min(model.game.steps, SHOWN_STEPS) * TICKS) / TICKS
    write_gif(drawn(lambda time: np.hstack([left.at(time), right.at(time)]), times), path)
    return left.record


def cell(lines: HalfPlanes, half_side: float) -> np.ndarray:
    """Return the corners of the part of a square that lies behind some lines."""
    corners = half_side * np.array([(1.0, 1), (-1, 1), (-1, -1), (1, -1)])
    for normal, offset in zip(*lines, strict=True):
        if (slack := offset - corners @ normal).min(initial=0) < 0:
            kept = []
            for a, b, here, there in zip(corners, np.roll(corners, -1, 0), slack, np.roll(slack, -1), strict=True):
                kept += [a] * int(here >= 0) + ([a + (b - a) * here / (here - there)] if here * there < 0 else [])
            corners = np.reshape(kept, (-1, 2))
    return corners


class _Panel(Picture):
    SIZE, ARENA, TIMELINE = (4.0, 5.3), (0.04, 0.15, 0.92, 0.92 * 4 / 5.3), (0.04, 0.095, 0.92, 0.045)
    RIPPLES, RIPPLE_REACH, RIPPLE_STEPS, TRAIL_STEPS = (0.0,), 0.22, 2.0, 1

    def __init__(self, model: Model, trial: Trial, title: str, legend: dict[str, str]) -> None:
        start, draws = begin(model.game, trial, range(trial.first, trial.first + 1))
        self.moments, self.title, self.legend = list(play(model, start, draws)), title, legend
        super().__init__(recorded(model.game, start.state, self.moments), model.game)

    def _pose(self, time: float) -> np.ndarray:
        step, tick = divmod(round(time * TICKS), TICKS)
        moment = self.moments[step]
        return np.column_stack(
            [(moment.before.state.position, *moment.arrived.ticks)[tick][0], super()._pose(time)[:, 2]]
        )

    def _belief(self, time: float) -> np.ndarray:
        crowd = self.moments[int(time)].said.view.crowd
        return np.asarray(crowd.believed[0] + time % 1 * (crowd.expected - crowd.believed)[0])

    def _draw_beliefs(self, time: float, position: np.ndarray) -> None:
        super()._draw_beliefs(time, position)
        goal = self.moments[int(time)].said.view.crowd.goal[0]
        self._lines(self.arena, np.stack([position, goal], 1), self.colours, 1.0, alpha=0.55, linestyles="dotted")
        stars = self.arena.scatter(*goal.T, s=150 / self.game.arena**2, c=self.colours, marker="*", linewidths=0)
        self.arena.draw_artist(stars)
        stars.remove()

    def _figures(self, step: int) -> Sequence[str]:
        totals = {name: self.record.scores[name][step] for name in self.shown}
        totals[self.game.task.score] *= self.game.robots
        return [str(self.record.send[: step + 1].sum()), *(f"{total:.0f}" for total in totals.values())]

    def _label(self) -> list[Any]:
        text, columns = self.figure.text, (0.04, 0.4, 0.72)
        self.timeline.set_xlim(-1, min(self.game.steps, SHOWN_STEPS))
        text(0.04, 0.955, self.title, color=INK, size=13, weight="bold", parse_math=False)
        for x, name in zip(columns, ("messages", *self.shown), strict=False):
            text(x, 0.858, name.replace("_", " "), color=FAINT, size=9, parse_math=False)
        for y, (symbol, meaning) in zip((0.063, 0.025), self.legend.items(), strict=True):
            text(0.065, y, symbol, color=self.colours[0], size=13, ha="center", va="center")
            text(0.105, y, meaning, color=INK, size=10, va="center")
        return [text(x, 0.89, "", color=INK, size=18, weight="bold", animated=True) for x in columns]

    def _draw_points(self, step: int) -> None:
        """Draw the floor that each robot may use."""
        view, game = self.moments[step].said.view, self.game
        # The lines hold centres. Moved out by a radius they hold bodies, which is easier to see.
        lines = limits(view.lines, view.crowd.position, game.arena).narrowed(-0.8 * self.radii[0])
        cells = [cell(HalfPlanes(*own), 2 * game.arena) for own in zip(lines.normal[0], lines.offset[0], strict=True)]
        fill, edge = (np.column_stack([self.colours, np.full(game.robots, alpha)]) for alpha in (0.1, 0.4))
        self._draw(self.arena, PolyCollection(cells, facecolors=fill, edgecolors=edge, linewidths=0.8))
