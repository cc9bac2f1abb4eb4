import torch

from edi_marl_ros.learn.stack import Generators, Trained


def test_a_step_is_adams_and_the_target_follows():
    generators = Generators([0, 1], "test", torch.device("cpu"))
    network, inputs = generators.network(1, 3, (8,), 2, "linear"), generators.normal(20, 3)
    ours, theirs = Trained(network), network.map(lambda array: array.clone().requires_grad_())
    optimiser, target = torch.optim.Adam(theirs.arrays, lr=0.01), network.arrays
    ours.rate.fill_(0.01)
    for _ in range(30):
        ours.descend((ours.live(inputs) - 1).square().mean((1, 2)), tau=0.1)
        optimiser.zero_grad()
        (theirs(inputs) - 1).square().mean((1, 2)).sum().backward()
        optimiser.step()
        target = [old.lerp(new.detach(), 0.1) for old, new in zip(target, theirs.arrays, strict=True)]
    for one, other in zip(ours.frozen.arrays + ours.target.arrays, (*theirs.arrays, *target), strict=True):
        assert torch.allclose(one, other, atol=1e-5)
