"""Several seeds as one computation: every tensor's first axis is the seed, and no seed affects another."""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from edi_marl_ros.errors import UserError
from edi_marl_ros.team.network import Network, SetNetwork
from edi_marl_ros.team.symmetry import Symmetry


def open_device(name: str) -> torch.device:
    """Return a torch device that works."""
    try:
        return torch.zeros(1, device=name.lower()).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"cannot use the device {name!r}: {str(error).splitlines()[0]}") from None


class Generators:
    """One generator a seed, keyed by purpose. Nothing needs saving: the same key gives the same draws."""

    def __init__(self, seeds: Sequence[int], purpose: str, device: torch.device) -> None:
        keys = [np.random.SeedSequence([seed, zlib.crc32(purpose.encode())]).generate_state(1) for seed in seeds]
        self.generators = [torch.Generator(device).manual_seed(int(key[0])) for key in keys]

    def __len__(self) -> int:
        return len(self.generators)

    def uniform(self, *shape: int) -> Tensor:
        """Draw `(seed, *shape)` numbers in [0, 1)."""
        return torch.stack([torch.rand(shape, generator=g, device=g.device) for g in self.generators])

    def normal(self, *shape: int) -> Tensor:
        """Draw `(seed, *shape)` standard normal numbers."""
        return torch.stack([torch.randn(shape, generator=g, device=g.device) for g in self.generators])

    def below(self, limit: int, *shape: int) -> Tensor:
        """Draw `(seed, *shape)` whole numbers from 0 to `limit` − 1."""
        return torch.stack([torch.randint(limit, shape, generator=g, device=g.device) for g in self.generators])

    def network(
        self,
        copies: int,
        inputs: int,
        widths: Sequence[int],
        outputs: int,
        output: str,
        symmetry: Symmetry | None = None,
        item: int = 0,
    ) -> Network:
        """Draw a network as `torch.nn.Linear` would. Given the size of an `item`, a set of those follows the inputs."""
        code = widths[0] if item else 0
        encoder = [(inputs + item, code), (code, code)] if item else []
        shapes = [*encoder, *pairwise((inputs + code, *widths, outputs))]
        weights = tuple((2 * self.uniform(copies, i, o) - 1) / math.sqrt(i) for i, o in shapes)
        biases = tuple((2 * self.uniform(copies, 1, o) - 1) / math.sqrt(i) for i, o in shapes)
        if item:
            return SetNetwork(weights, biases, output=output, symmetry=symmetry, own=inputs, item=item)
        return Network(weights, biases, output=output, symmetry=symmetry)


def stacked(networks: Sequence[Network], device: torch.device) -> Network:
    """Stack one NumPy network a seed into one torch network."""

    def join(*arrays: np.ndarray) -> Tensor:
        return torch.tensor(np.stack(arrays), dtype=torch.float32, device=device)

    weights, biases = map(join, *(n.weights for n in networks)), map(join, *(n.biases for n in networks))
    return replace(networks[0], weights=tuple(weights), biases=tuple(biases))


def unstacked(network: Network, *index: int | slice) -> Network:
    """Return one seed's network in NumPy."""
    return network.map(lambda array: array[index].detach().cpu().numpy().astype(float))


def by_name(network: Network) -> dict[str, Tensor]:
    """Name a network's arrays."""
    names = [f"{kind}/{layer}" for kind in ("weights", "biases") for layer in range(len(network.weights))]
    return dict(zip(names, network.arrays, strict=True))


def prefixed(parts: Mapping[str, Mapping[str, Tensor]]) -> dict[str, Tensor]:
    """Join the named tensors of several parts."""
    return {f"{part}/{name}": tensor for part, tensors in parts.items() for name, tensor in tensors.items()}


def take(rows: Tensor, index: Tensor) -> Tensor:
    """Pick each seed's own rows: `(seed, row, ...)` by `(seed, n)`."""
    first = torch.arange(len(rows), device=rows.device)[:, None] * rows.shape[1]
    return rows.flatten(0, 1).index_select(0, (index + first).flatten()).unflatten(0, index.shape)


def seed_mean(x: Tensor) -> Tensor:
    """Average over all but the seed axis."""
    return x.flatten(1).mean(1)


class Trained:
    """A network with its Adam state and its slowly following target.

    Each of these is one flat tensor, of which the layers are views, so a step is one operation however many there are.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self._weights = torch.cat([array.detach().flatten() for array in network.arrays])
        self._target = self._weights.clone()
        self._first, self._second = torch.zeros_like(self._weights), torch.zeros_like(self._weights)
        self.rate, self._steps = self._weights.new_zeros(()), self._weights.new_zeros(())
        self.target = self._layers(self._target)
        self.frozen = self._layers(self._weights)
        """The live weights, taking no gradient."""
        self.live = self.frozen.map(lambda array: array.detach().requires_grad_())

    @property
    def state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, by name."""
        flat = {"live": self._weights, "target": self._target}
        flat |= {"first_moment": self._first, "second_moment": self._second}
        parts = {part: by_name(self._layers(values)) for part, values in flat.items()}
        return prefixed(parts | {"steps": dict.fromkeys(parts["live"], self._steps)})

    def descend(self, loss: Tensor, tau: float) -> None:
        """Take one step of Adam (Kingma and Ba, 2015) on each seed's loss, and move the target after it."""
        gradient = torch.cat([part.flatten() for part in torch.autograd.grad(loss.sum(), self.live.arrays)])
        # It is spelt out because torch's fused Adam cannot be compiled.
        steps = self._steps.add_(1)
        first, second = self._first.lerp_(gradient, 0.1), self._second.lerp_(gradient * gradient, 0.001)
        spread = (second / (1 - 0.999**steps)).sqrt_().add_(1e-8)
        self._weights.addcdiv_(first * (self.rate / (0.9**steps - 1)), spread)
        self._target.lerp_(self._weights, tau)

    def _layers(self, flat: Tensor) -> Network:
        parts = iter(flat.split([array.numel() for array in self._network.arrays]))
        return self._network.map(lambda array: next(parts).view(array.shape))
