"""The guard from messages, against policies that try to collide and radios that do their worst."""

from itertools import combinations

import numpy as np
import pytest
import torch

import edi_marl_ros as edi
from edi_marl_ros.arrays import norm, ring, rows, smallest
from edi_marl_ros.motion.lines.geometry import Crowd, flipped
from edi_marl_ros.motion.lines.promised import PromisedLines, note_columns
from edi_marl_ros.motion.particle import action_of
from edi_marl_ros.play.evaluate import begin, play
from edi_marl_ros.play.step import Snapshot, StepDraws, move, talk

APART = 0.102


def ram(state, rng):
    """Head for the nearest teammate's true position, which no honest policy knows."""
    offsets = ring(state.position)[..., 1:, :] - state.position[..., None, :]
    return 9 * rows(offsets, smallest(norm(offsets), 1))[..., 0, :] + rng.normal(0, 0.2, state.position.shape)


def flail(state, rng):
    return rng.normal(0, 1, state.position.shape)


def closest(policy, trigger, link, promised=None, **settings):
    """Return the least distance between two robots, and the mean distance driven in a step."""
    model = edi.load("direct").playing(**{"steps": 50, "robots": 6, "crowding": 2} | settings).using(trigger)
    game, rng, least, driven = model.game, np.random.default_rng(0), np.inf, []
    now, draws = begin(game, edi.Trial(12, link=link), range(12))
    now = Snapshot.at_start(game, now.state, promised) if promised else now
    for draw in draws:
        heard, _ = talk(game, model.mind, now, draw)
        arrived, now = move(game, heard, action_of(policy(now.state, rng)), draw)
        least = min(least, norm(ring(arrived.path)[..., 1:, :] - arrived.path[..., None, :]).min())
        driven.append(norm(arrived.position - heard.state.position).mean())
    return least, np.mean(driven)


@pytest.mark.parametrize("policy", [ram, flail])
@pytest.mark.parametrize(
    ("trigger", "link"),
    [
        ("never", edi.Link()),
        ("random:0.3", edi.Link()),
        ("always", edi.Link(loss=0.3)),
        ("random:0.5", edi.Link(loss=0.6, burst=4)),
        ("random:0.7", edi.Link(loss=0.2, delay=3)),
        ("always", edi.Link(range=1.4)),
    ],
)
def test_robots_keep_apart_whatever_the_policy_the_trigger_and_the_link(policy, trigger, link):
    least, driven = closest(policy, trigger, link)
    assert least >= APART - 3e-4
    assert driven > 0.003
    assert policy is flail or least < APART + 0.025


@pytest.mark.parametrize("controller", ["simple", "mpc"])
def test_the_guard_holds_with_any_controller_and_distance(controller):
    for link in (edi.Link(), edi.Link(loss=0.3)):
        assert 0.1397 <= closest(ram, "random:0.7", link, controller=controller, keep_apart=0.14, steps=30)[0] < 0.16


def test_public_lines_do_need_their_perfect_link():
    assert closest(ram, "random:0.3", edi.Link(loss=0.3), promised=edi.Link())[0] < 0.08


def test_robots_that_have_stopped_can_accept_each_others_promises():
    """Teammates predict that they drive on. Lines drawn for those places would jam a fleet for good."""
    model = edi.load("direct").playing(robots=6, crowding=2, steps=10).using("always")
    now, draws = begin(model.game, edi.Trial(60, link=edi.Link(range=100)), range(60))
    for draw in draws:
        heard, _ = talk(model.game, model.mind, now, draw)
        now = move(model.game, heard, action_of(0 * now.state.goal), draw)[1]
    assert now.lines.accepted.min() >= 9


def test_both_of_a_pair_hold_the_same_public_line_to_the_last_bit():
    """Each line follows from the one before, so any difference in rounding could grow."""
    model = edi.load("direct").playing(robots=5, crowding=2, steps=60).using("changed:0.3")
    teammate, own_place = (np.arange(5)[:, None] + np.arange(1, 5)) % 5, np.arange(4)[::-1]
    for moment in play(model, *begin(model.game, edi.Trial(8), range(8))):
        for values in (*moment.after.lines.agreed, *moment.after.lines.proposed):
            assert np.array_equal(values, -values[:, teammate, own_place])


@pytest.mark.parametrize("link", [edi.Link(), edi.Link(loss=0.3, delay=1)])
def test_torch_plays_as_numpy_does(link):
    model = edi.load("direct").playing(robots=4, steps=8).using("random:0.6")
    game, ends = model.game, []
    start, draws = begin(game, edi.Trial(3, link=link), range(3))
    for convert in (np.array, lambda x: torch.tensor(np.array(x))):
        fields = {name: convert(x) for name, x in vars(start.state).items() if name != "ticks"}
        now = Snapshot.at_start(game, start.state.replace(**fields), link)
        for draw in (StepDraws(*map(convert, draw)) for draw in draws):
            heard, said = talk(game, model.mind, now, draw)
            now = move(game, heard, action_of(now.state.goal - now.state.position), draw)[1]
        ends.append(np.asarray(said.observation))
    assert np.allclose(*ends, atol=1e-5)


class Parked:
    """Robots that stand, and whose goals change all the time. Each can speak, hear any message, or begin again."""

    def __init__(self, robots, rng):
        self.rng, self.places = rng, np.array([[0.0, 0], [1, 0], [0, 1]])[:robots]
        self.lines = [self.born(seat) for seat in range(robots)]

    def born(self, seat):
        return PromisedLines.at_start(self.places, APART, np.float64(seat), self.rng.integers(2**24))

    def crowd(self, seat):
        seen, goals = ring(self.places)[seat], self.rng.uniform(-2, 2, self.places.shape)
        return Crowd(self.places[seat], goals[0], seen, seen, goals)

    def speak(self, seat):
        crowd = self.crowd(seat)
        self.lines[seat], notes = self.lines[seat].prepare(crowd).speak(crowd, np.True_)
        return seat, notes

    def hear(self, seat, message):
        (sender, notes), robots = message, len(self.places)
        heard = np.arange(robots) == (sender - seat) % robots
        self.lines[seat] = self.lines[seat].hear(self.crowd(seat), heard, notes[note_columns(robots)])

    def converse(self, turns):
        for seat in [0, 1] * turns:
            self.hear(1 - seat, self.speak(seat))

    def sharing(self):
        """Return, for each pair in which both may drive, whether they keep to the two sides of one line."""
        robots, result = len(self.places), []
        for a, b in combinations(range(robots), 2):
            if not (self.lines[a].standing or self.lines[b].standing):
                mine, theirs = flipped(self.lines[a].slots).narrowed(APART), self.lines[b].slots
                i, j = (b - a) % robots - 1, (a - b) % robots - 1
                same = abs(mine.offset[:, None, i] - theirs.offset[:, j]) < 1e-5
                result.append((same & (norm(mine.normal[:, None, i] - theirs.normal[:, j]) < 1e-5)).any())
        return result


@pytest.mark.parametrize("seed", range(4))
def test_a_pair_that_may_drive_shares_a_line_under_any_order_of_events(seed):
    """Any message of any life may arrive at any time, again, or never."""
    rng, robots, sharing = np.random.default_rng(seed), 2 + seed // 3, []
    team = Parked(robots, rng)
    air = [team.speak(0)]
    for _ in range(1500):
        seat, event = rng.integers(robots), rng.random()
        if event < 0.015:
            team.lines[seat] = team.born(seat)
        elif event < 0.25:
            air += [team.speak(seat) for _ in range(rng.choice([1, 1, 6]))]
        else:
            team.hear(seat, air[-min(rng.geometric(rng.choice([0.5, 0.08])), len(air))])
        sharing += team.sharing()
    assert len(sharing) > 300
    assert all(sharing)


def test_a_promise_from_a_life_that_has_ended_is_not_accepted():
    pair = Parked(2, np.random.default_rng(0))
    pair.converse(2)
    *_, held_up = (pair.speak(0) for _ in range(20))
    pair.lines[0] = pair.born(0)
    pair.converse(3)
    pair.hear(1, held_up)
    assert pair.sharing() == [True]


def test_a_robot_that_restarts_late_in_an_episode_is_soon_listened_to_again():
    pair = Parked(2, np.random.default_rng(0))
    pair.converse(30)
    pair.lines[0], before = pair.born(0), pair.lines[1].accepted
    pair.converse(3)
    assert pair.lines[1].accepted > before


@edi.task
class Huddle(edi.Task):
    keep_apart = 0.2

    def reset(self, draws):
        return {"position": draws.points(4, 0.1) + np.array([(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)])}

    def reward(self, before, after):
        return -norm(after.position)


@edi.policy(task="huddle", batched=True)
def inwards(view):
    return -3 * view.senses.position


@pytest.mark.parametrize("link", [edi.Link(), edi.Link(loss=0.3)])
def test_any_task_can_have_the_guard(link):
    model = edi.Model(edi.Game(task="huddle", steps=25), edi.Mind(inwards)).using("delta:0.05")
    paths = np.array(
        [moment.arrived.path for moment in play(model, *begin(model.game, edi.Trial(4, link=link), range(4)))]
    )
    assert 0.1997 <= norm(ring(paths)[..., 1:, :] - paths[..., None, :]).min() < 0.24
