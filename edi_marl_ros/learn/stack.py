"""Several seeds as one computation: every tensor's first axis is the seed, and no seed affects another."""

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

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


def by_name(network: Network, arrays: Sequence[Tensor] = ()) -> dict[str, Tensor]:
    """Name a network's arrays, or others that go with them one for one."""
    names = [f"{kind}/{layer}" for kind in ("weights", "biases") for layer in range(len(network.weights))]
    return dict(zip(names, arrays or network.arrays, strict=True))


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
    """A network with its Adam state and its slowly following target."""

    def __init__(self, network: Network) -> None:
        self.target = network.map(torch.clone)
        self.live = network.map(lambda array: array.clone().requires_grad_())
        self.frozen = self.live.map(Tensor.detach)
        """The live weights, taking no gradient."""
        self.rate = network.weights[0].new_zeros(())
        self._moments = [[torch.zeros_like(array) for array in network.arrays] for _ in range(2)]
        self._steps = [self.rate.clone() for _ in network.arrays]

    @property
    def state(self) -> dict[str, Tensor]:
        """Every tensor that learning changes, by name."""
        parts: dict[str, Sequence[Tensor]] = {
            "live": self.frozen.arrays,
            "target": self.target.arrays,
            "steps": self._steps,
        }
        parts |= {"first_moment": self._moments[0], "second_moment": self._moments[1]}
        return prefixed({part: by_name(self.frozen, arrays) for part, arrays in parts.items()})

    def descend(self, loss: Tensor, tau: float) -> None:
        """Take one Adam step on each seed's loss, and move the target after it."""
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss.sum(), self.live.arrays)]
        settings: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.0, "lr": self.rate}
        arrays, (first, second) = list(self.frozen.arrays), self._moments
        adam(arrays, gradients, first, second, [], self._steps, fused=True, amsgrad=False, maximize=False, **settings)
        torch._foreach_lerp_(self.target.arrays, arrays, tau)


class Graphed:
    """A function of tensors that, on a GPU, is replayed as one CUDA graph once it has run for real."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.eager_calls = function, 2
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, *arguments: Tensor) -> Any:
        """Run the function. The result is only good until the next call."""
        if not arguments[0].is_cuda or self.eager_calls > 0:
            self.eager_calls -= 1
            return self.function(*arguments)
        if self.graph is None:
            self.graph, self.arguments = torch.cuda.CUDAGraph(), [argument.clone() for argument in arguments]
            with torch.cuda.graph(self.graph, stream=torch.cuda.Stream()):
                self.result = self.function(*self.arguments)
        torch._foreach_copy_(self.arguments, arguments)
        self.graph.replay()
        return self.result
