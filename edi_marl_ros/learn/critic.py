"""What a centralised critic is shown. It follows from the kinds of a task's fields."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor

from edi_marl_ros.arrays import flatten, norm, ring, rows, smallest
from edi_marl_ros.comm.fields import Schema
from edi_marl_ros.game.state import State
from edi_marl_ros.learn.recipe import Recipe
from edi_marl_ros.learn.stack import Generators
from edi_marl_ros.motion.drive import direction
from edi_marl_ros.motion.particle import ACTIONS, thrust
from edi_marl_ros.play.step import Talk
from edi_marl_ros.team import sightings
from edi_marl_ros.team.network import Network
from edi_marl_ros.team.observation import observer, relative, staleness
from edi_marl_ros.team.symmetry import Symmetry, axes_of

XY = ("x", "y")


class CriticInputs(ABC):
    """One way to show a step to a critic: its `situation`, which the replay keeps, joined with all robots' actions."""

    def __init__(self, recipe: Recipe, layout: tuple[str, ...]) -> None:
        self.game, self.observer, self.order = recipe.game, observer(recipe.game, layout), recipe.symmetries

    @abstractmethod
    def situation(self, state: State, said: Talk) -> Tensor:
        """Describe a step as `(..., number)`, actions aside."""

    @abstractmethod
    def network(self, generators: Generators, twins: int, widths: tuple[int, ...], heads: int) -> Network:
        """Draw a critic for these inputs."""

    @abstractmethod
    def join(self, situation: Tensor, action: Tensor) -> Tensor:
        """Return the critic's inputs."""

    def values(self, critic: Network, situation: Tensor, action: Tensor) -> Tensor:
        """Return every twin's Q, as `(..., twin, head)`."""
        inputs = self.join(situation, action)
        return critic(inputs[..., None, :].expand(*inputs.shape[:-1], critic.copies, -1))


class Observations(CriticInputs):
    """The thesis's: all observations and all five-number actions."""

    def situation(self, state: State, said: Talk) -> Tensor:
        """Return all observations side by side."""
        return torch.cat([flatten(said.observation), said.opponent_observation], -1)

    def network(self, generators: Generators, twins: int, widths: tuple[int, ...], heads: int) -> Network:
        """Draw perceptrons."""
        game = self.game
        seen = game.robots * len(self.observer.axes) + (2 + 2 * len(game.names)) * bool(game.opponent)
        return generators.network(twins, ACTIONS * len(game.names) + seen, widths, heads, "linear")

    def join(self, situation: Tensor, action: Tensor) -> Tensor:
        """Put the actions first."""
        return torch.cat([flatten(action), situation], -1)


class WholeState(CriticInputs):
    """The true state, the task's hints, how wrong the beliefs are, and the 2-D pushes. Vectors come before scalars."""

    def __init__(self, recipe: Recipe, layout: tuple[str, ...]) -> None:
        super().__init__(recipe, layout)
        fields = (*self.game.shapes.state.fields, *self.game.shapes.hints.fields)
        self.vectors = Schema(tuple(field for field in fields if field.kind != "scalar"))
        self.scalars = Schema(tuple(field for field in fields if field.kind == "scalar"))
        # Only errors about the next and the previous teammate are shown; all would grow with the square of the team.
        self.teammates = [1, -1][: min(self.game.robots - 1, 2)]
        message = self.game.shapes.message
        self.payload = message.fields[1:] if sightings.are_reported(message) else ()

    def situation(self, state: State, said: Talk) -> Tensor:
        """Return the vectors, then the scalars."""
        error = said.view.team - ring(state.position[..., : self.game.robots, :])
        facing = [direction(state.heading)] if self.game.environment == "diffdrive" else []
        fields = {**vars(state), **self.game.task.hints(state)}
        parts = [flatten(vectors) for vectors in (state.position, state.velocity, *facing)]
        parts += [self.vectors.pack(fields)] if self.vectors.fields else []
        parts += [flatten(error[..., teammate, :]) for teammate in self.teammates]
        parts += [flatten(said.view.believed[..., 0, 2:])] if self.payload else []
        parts += [self.scalars.pack(fields)] if self.scalars.fields else []
        return torch.cat([*parts, staleness(said.view.age[..., 0])], -1)

    def network(self, generators: Generators, twins: int, widths: tuple[int, ...], heads: int) -> Network:
        """Draw perceptrons whose symmetry is anchored at the last robot."""
        game, everyone = self.game, len(self.game.names)
        pushes, motion = XY * everyone, XY * everyone * (2 + (game.environment == "diffdrive"))
        errors, ages = XY * game.robots * len(self.teammates), ("",) * game.robots
        vectors, scalars = axes_of(*self.vectors.fields), axes_of(*self.scalars.fields)
        axes = (*pushes, *motion, *vectors, *errors, *axes_of(*self.payload) * game.robots, *scalars, *ages)
        symmetry = Symmetry.of(self.order, axes, anchor=len(pushes + XY * (everyone - 1)))
        return generators.network(twins, len(axes), widths, heads, "linear", symmetry)

    def join(self, situation: Tensor, action: Tensor) -> Tensor:
        """Put the pushes first."""
        return torch.cat([flatten(thrust(action)), situation], -1)


class Surroundings(CriticInputs):
    """One Q for each robot, from what it senses and the truth about its nearest teammates. It fits any team size."""

    def __init__(self, recipe: Recipe, layout: tuple[str, ...]) -> None:
        super().__init__(recipe, layout)
        self.outsiders = len(self.game.names) - self.game.robots
        self.count = min((len(self.observer.axes) - self.observer.own) // self.observer.item, self.game.robots - 1)
        self.own = (*self.observer.axes[: self.observer.own], *XY * (1 + self.outsiders))
        self.item = (*axes_of(*self.game.shapes.message.fields), *XY * 3)

    def situation(self, state: State, said: Talk) -> Tensor:
        """Return for each robot its own numbers, each neighbour's, and the neighbours' seats."""
        view, robots = said.view, self.game.robots
        senses, position = view.senses, view.senses.position[..., None, :]
        true, facing = ring(self.game.message(senses)), direction(senses.heading)
        order = 1 + smallest(norm(true[..., 1:, :2] - position), self.count)
        items = [relative(true, position, view.schema), ring(senses.velocity), ring(facing), view.team - true[..., :2]]
        outsiders = flatten(state.position[..., None, robots:, :] - position) if self.outsiders else facing[..., :0]
        own = [said.observation[..., : self.observer.own], facing, outsiders]
        seats = (view.seat[:, None] + order) % robots
        return flatten(torch.cat([*own, flatten(rows(torch.cat(items, -1), order)), seats], -1))

    def network(self, generators: Generators, twins: int, widths: tuple[int, ...], heads: int) -> Network:
        """Draw networks over the set of neighbours, with one output whatever `heads` is."""
        own, item = self.own + XY * (1 + self.outsiders), self.item + XY
        symmetry = Symmetry.of(self.order, own + item * self.count, self.observer.anchor)
        return generators.network(twins, len(own), widths, 1, "linear", symmetry, len(item))

    def join(self, situation: Tensor, action: Tensor) -> Tensor:
        """Give each robot its own push, the outsiders' and each neighbour's, as `(..., robot, input)`."""
        robots, push = self.game.robots, thrust(action)
        sizes = [len(self.own), len(self.item) * self.count, self.count]
        own, items, seats = situation.unflatten(-1, (robots, -1)).split(sizes, -1)
        outsiders = push[..., None, robots:, :].flatten(-2).expand(*own.shape[:-1], -1)
        items = torch.cat([items.unflatten(-1, (self.count, -1)), rows(push[..., None, :, :], seats.long())], -1)
        return torch.cat([own, push[..., :robots, :], outsiders, flatten(items)], -1)

    def values(self, critic: Network, situation: Tensor, action: Tensor) -> Tensor:
        """Return every twin's Q for every robot, as `(..., twin, robot)`."""
        return super().values(critic, situation, action)[..., 0].swapaxes(-1, -2)


def critic_inputs(recipe: Recipe, layout: tuple[str, ...]) -> tuple[CriticInputs, CriticInputs]:
    """Return what the team's critic is shown, and what the opponent's is."""
    whole = (Observations if recipe.networks.critic_inputs == "observations" else WholeState)(recipe, layout)
    return Surroundings(recipe, layout) if observer(recipe.game, layout).item else whole, whole
