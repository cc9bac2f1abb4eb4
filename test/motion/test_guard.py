import math

import numpy as np
import pytest

from edi_marl_ros.arrays import norm, ring
from edi_marl_ros.motion.drive import TICK, drive
from edi_marl_ros.motion.guard import HalfPlanes, bisectors, guard, walls

RADII = np.array([0.03, 0.05, 0.04, 0.03, 0.06, 0.05])
HALF_SIDE = 0.25


def crowd(random, worlds=200):
    places = 0.15 * np.array([(x, y) for x in (-1, 0, 1) for y in (-0.5, 0.5)])
    return places + random.uniform(-0.01, 0.01, (worlds, 6, 2)), random.uniform(-4, 4, (worlds, 6))


def gaps(position):
    return norm(ring(position)[..., 1:, :] - position[..., None, :]) - RADII[:, None] - ring(RADII[:, None])[:, 1:, 0]


def lines(position):
    return bisectors(position, RADII).joined(walls(position, HALF_SIDE))


@pytest.mark.parametrize("pieces", [1, 8], ids=["tangents", "arcs"])
def test_a_crowd_that_drives_at_random_and_slips_touches_nothing(pieces):
    random, least = np.random.default_rng(pieces), math.inf
    position, heading = crowd(random)
    for _ in range(60):
        wanted = random.uniform(-1, 1, position.shape) * (0.6, 9)
        seen = np.dstack([position, heading + random.uniform(-0.2, 0.2, heading.shape)])
        command = guard(seen, wanted, lines(position), swing=0.2)
        assert (command[..., 1] == wanted[..., 1]).all() and (abs(2 * command / wanted - 1) <= 1).all()
        command *= random.uniform(0.9, 1, command.shape)
        for _ in range(pieces):
            position, heading = drive(position, heading, command, TICK / pieces)
            least = min(least, gaps(position).min(), HALF_SIDE - abs(position).max())
    assert -1e-12 < least < 1e-4


@pytest.mark.parametrize(
    ("x", "heading", "wanted", "allowed"),
    [
        (0.0, 0.0, 0.5, 0.5),
        (0.9, 0.0, 0.5, 0.1),
        (0.9, math.pi / 3, 0.5, 0.2),
        (0.9, math.pi, -0.5, -0.1),
        (1.1, 0.0, 0.5, 0.0),
        (1.1, 0.0, -0.5, -0.5),
        (1.1, 2.0, 0.5, 0.5),
        (math.nan, 0.0, 0.5, 0.0),
        (0.0, math.nan, 0.5, 0.0),
        (0.0, 0.0, math.nan, 0.0),
    ],
)
def test_it_cuts_only_what_would_cross(x, heading, wanted, allowed):
    line = HalfPlanes(np.array([[1.0, 0.0], [0.0, 1.0]]), np.array([1.0, math.inf]))
    assert guard(np.array([x, 0, heading]), np.array([wanted, 0]), line, 1.0) == pytest.approx([allowed, 0])


def test_torch_gives_the_same_commands_and_finite_gradients():
    torch, random = pytest.importorskip("torch"), np.random.default_rng(0)
    position, heading = crowd(random)
    pose, wanted = np.dstack([position, heading]), random.uniform(-1, 1, position.shape) * (0.6, 9)
    tensor, asked = torch.tensor(pose), torch.tensor(wanted, requires_grad=True)
    planes = bisectors(tensor[..., :2], torch.tensor(RADII)).joined(walls(tensor[..., :2], HALF_SIDE))
    command = guard(tensor, asked, planes)
    np.testing.assert_allclose(command.detach(), guard(pose, wanted, lines(position)), atol=1e-12)
    command.sum().backward()
    assert asked.grad.isfinite().all() and (command != asked).any()
