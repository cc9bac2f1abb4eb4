"""Neural networks as plain arrays: perceptrons, and networks over a set of teammates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from edi_marl_ros import config
from edi_marl_ros.arrays import Array, affine, at_most, constant, library, relu, softmax
from edi_marl_ros.errors import UserError, check_known
from edi_marl_ros.motion.particle import action_of
from edi_marl_ros.team.frame import Frame
from edi_marl_ros.team.symmetry import Symmetry

ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": relu,
    "tanh": lambda x: library(x).tanh(x),
    "leaky_relu": lambda x: library(x).maximum(x, 0.01 * x),
    "elu": lambda x: library(x).where(x > 0, x, library(x).expm1(at_most(x, 0.0))),
}
OUTPUTS: dict[str, Callable[[Array], Array]] = {
    "softmax": softmax,
    "clip": lambda x: x.clip(0.0, 1.0),
    "tanh": lambda x: (library(x).tanh(x) + 1) / 2,
    "linear": lambda x: x,
    "exp": lambda x: library(x).exp(at_most(x, 30.0)),
    "push": action_of,
}
"""`tanh` is stretched over an action's range of 0 to 1, as SAC and TD3 do. `push` makes an action of an `(x, y)`."""


@dataclass(frozen=True)
class Normaliser:
    """Standardises each input, and cuts the result to ± `clip`."""

    mean: tuple[float, ...]
    std: tuple[float, ...]
    clip: float

    def __call__(self, x: Array) -> Array:
        """Return the normalised inputs."""
        return ((x - constant(self.mean, x)) / constant(self.std, x)).clip(-self.clip, self.clip)


@dataclass(frozen=True, eq=False)
class Network:
    """Several perceptrons of one shape, evaluated in one matrix product.

    Weights are `(..., copy, inputs, outputs)` and biases `(..., copy, 1, outputs)`; leading axes, such as seeds, match
    the input's. Rows are dealt to the copies in turn. So `(world, robot, inputs)` meets one copy a robot or one for
    all, and `(world, inputs)` meets a whole population of opponents.
    """

    weights: tuple[Array, ...]
    biases: tuple[Array, ...]
    activation: str = "relu"
    output: str = "softmax"
    symmetry: Symmetry | None = None
    """If set, a linear output ignores the arena's symmetries and an action follows them."""
    normaliser: Normaliser | None = None

    def __post_init__(self) -> None:
        for setting, known in (("activation", ACTIVATIONS), ("output", OUTPUTS)):
            given = getattr(self, setting)
            name = str(getattr(given, "__name__", given)).lower().replace("leakyrelu", "leaky_relu")
            check_known(setting, [name], known)
            object.__setattr__(self, setting, name)

    @classmethod
    def from_layers(
        cls,
        *copies: Sequence[tuple[Array, Array]],
        activation: Any = "relu",
        output: str = "softmax",
        mean: ArrayLike | None = None,
        std: ArrayLike | None = None,
        clip: float = 10.0,
    ) -> "Network":
        """Build perceptrons that were trained elsewhere.

        Args:
            *copies: The `(weight, bias)` pairs of one perceptron for all robots, or of one for each. Weights are
                `(outputs, inputs)`, as in `torch.nn.Linear`.
            activation: `relu`, `tanh`, `leaky_relu` (of slope 0.01) or `elu`, by name or as torch's class.
            output: `softmax`, `clip` to [0, 1] as PPO does, or `tanh` stretched over [0, 1] as SAC and TD3 do.
            mean: With `std`, the statistics by which observations were normalised.
            std: See `mean`.
            clip: The limit of a normalised observation.
        """
        layers = list(zip(*copies, strict=True))
        weights = tuple(np.stack([np.asarray(weight, float).T for weight, _ in layer]) for layer in layers)
        biases = tuple(np.stack([np.asarray(bias, float)[None] for _, bias in layer]) for layer in layers)
        normaliser = None
        if mean is not None or std is not None:
            given = {"mean": np.ravel(mean).tolist(), "std": np.ravel(std).tolist(), "clip": clip}  # type: ignore[arg-type]
            normaliser = config.build(Normaliser, given)
        return cls(weights, biases, activation, output, normaliser=normaliser)

    @property
    def arrays(self) -> tuple[Array, ...]:
        """All weights and biases."""
        return self.weights + self.biases

    @property
    def copies(self) -> int:
        """How many networks there are."""
        return int(self.weights[0].shape[-3])

    def shape(self) -> dict[str, Any]:
        """Return its number of layers and its settings, as the plain values that a model file holds."""
        return {"layers": len(self.weights)} | {f.name: config.plain(getattr(self, f.name)) for f in fields(self)[2:]}

    def map(self, change: Callable[[Array], Array]) -> Self:
        """Return the network with `change` applied to every array."""
        return replace(self, weights=tuple(map(change, self.weights)), biases=tuple(map(change, self.biases)))

    def of(self, seat: int) -> Self:
        """Return the one network that serves a seat, for inputs that are single vectors."""
        copy = seat % self.copies
        return replace(
            self, weights=tuple(w[copy] for w in self.weights), biases=tuple(b[copy, 0] for b in self.biases)
        )

    def __call__(self, x: Array) -> Array:
        """Evaluate the network."""
        return self.squash(self.logits(x))

    def logits(self, x: Array) -> Array:
        """Evaluate all but the output function."""
        if self.normaliser:
            x = self.normaliser(x)
        if self.symmetry is None:
            return self._deal(x)
        sector = self.symmetry.sector(x)
        y = self._deal(self.symmetry.fold(x, sector))
        return y if self.output == "linear" else self.symmetry.unfold(y, sector)

    def squash(self, logits: Array) -> Array:
        """Apply the output function."""
        return OUTPUTS[self.output](logits)

    def check(self, name: str, robots: int, inputs: int, outputs: int) -> None:
        """Refuse a network that cannot serve so many robots with so many inputs and outputs."""
        if not self.weights or any(array.ndim != 3 for array in self.arrays) or self.copies not in (1, robots):
            raise UserError(f"the {name} must be one network for all, or one for each of {robots}")
        symmetry, normaliser = self.symmetry, self.normaliser
        if symmetry and (symmetry.size != inputs or not {symmetry.anchor, *symmetry.vectors} <= set(range(inputs - 1))):
            raise UserError(f"the {name}'s symmetry does not fit its {inputs} inputs")
        if normaliser and not (len(normaliser.mean) == len(normaliser.std) == inputs and min(normaliser.std) > 0):
            raise UserError(f"the {name} needs a mean and a positive std for each of its {inputs} inputs")
        for weight, bias, size in zip(self.weights, self.biases, self._inputs(inputs), strict=True):
            if weight.shape[:2] != (self.copies, size) or bias.shape != (self.copies, 1, weight.shape[2]):
                raise UserError(
                    f"the {name} does not fit this game: a layer of shape {weight.shape} gets {size} inputs"
                )
        outputs = 2 if self.output == "push" and outputs > 1 else outputs
        if self.weights[-1].shape[2] != outputs:
            raise UserError(f"the {name} has {self.weights[-1].shape[2]} outputs, not {outputs}")
        if not all(np.isfinite(array).all() for array in self.arrays):
            raise UserError(f"the {name} holds NaN or infinite weights")

    def _inputs(self, size: int) -> list[int]:
        """Return how many numbers reach each layer."""
        return [size, *(weight.shape[-1] for weight in self.weights[:-1])]

    def _deal(self, x: Array) -> Array:
        if self.weights[0].ndim == 2:
            return self._evaluate(x)
        lead = self.weights[0].shape[:-2]
        dealt = x.reshape(*lead[:-1], -1, self.copies, x.shape[-1]).swapaxes(-2, -3)
        y = self._evaluate(dealt.reshape(-1, *dealt.shape[-2:]))
        return y.reshape(*lead, *y.shape[-2:]).swapaxes(-2, -3).reshape(*x.shape[:-1], -1)

    def _evaluate(self, x: Array) -> Array:
        return self._layers(x, 0, len(self.weights))

    def _layers(self, x: Array, first: int, end: int) -> Array:
        activate, weights, biases = ACTIVATIONS[self.activation], self.weights, self.biases
        x = affine(x, weights[first], biases[first])
        for layer in range(first + 1, end):
            x = affine(activate(x), weights[layer], biases[layer])
        return x


@dataclass(frozen=True, eq=False)
class SetNetwork(Network):
    """A network whose inputs end in a set, such as of teammates, whose order and number do not matter.

    Its first two layers encode each item together with the robot's own inputs. The others get those own inputs and the
    maximum of the encodings (Zaheer and others, *Deep Sets*, 2017). An item that is repeated changes nothing.
    """

    own: int = 0
    """How many inputs come before the set."""
    item: int = 1
    """How many inputs each item takes."""
    frame: Frame | None = None
    """If set, it sees its inputs in this frame, and gives a `push` in it."""

    ENCODING = 2

    def logits(self, x: Array) -> Array:
        """Evaluate all but the output function."""
        if self.frame is None:
            return super().logits(x)
        direction = self.frame.direction(x)
        y = super().logits(self.frame.into(x, *direction))
        return self.frame.out_of(y, *direction) if self.output == "push" else y

    def check(self, name: str, robots: int, inputs: int, outputs: int) -> None:
        """Refuse a network that cannot serve so many robots with so many inputs and outputs."""
        super().check(name, robots, inputs, outputs)
        if (frame := self.frame) and (
            frame.size != inputs or not {frame.anchor} <= {*frame.vectors} <= {*range(inputs - 1)}
        ):
            raise UserError(f"the {name}'s frame does not fit its {inputs} inputs")

    def _inputs(self, size: int) -> list[int]:
        sizes = super()._inputs(self.own + self.item if (size - self.own) % self.item == 0 < size - self.own else size)
        return [width + self.own * (layer == self.ENCODING) for layer, width in enumerate(sizes)]

    def _evaluate(self, x: Array) -> Array:
        xp, own = library(x), x[..., : self.own]
        items = x[..., self.own :].reshape(*x.shape[:-1], -1, self.item)
        pairs = xp.concatenate([xp.broadcast_to(own[..., None, :], (*items.shape[:-1], self.own)), items], -1)
        encoded = self._layers(pairs.reshape(*x.shape[:-2], -1, pairs.shape[-1]), 0, self.ENCODING)
        pooled = xp.amax(encoded.reshape(*items.shape[:-1], -1), axis=-2)
        return self._layers(xp.concatenate([own, pooled], -1), self.ENCODING, len(self.weights))
