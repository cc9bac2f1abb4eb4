import numpy as np
import pytest

from edi_marl_ros.study.thesis import grid

SMALL = grid.Grid(size=4)


@pytest.fixture(scope="module")
def q():
    return SMALL.solve(np.random.default_rng(0))


def test_the_radius_is_algorithm_4s(q):
    states, radius = SMALL.states, grid.radii(SMALL, q, 0.12)
    for row in np.random.default_rng(0).choice(len(q), 60):
        costly = q[:, q[row].argmax()] < q.max(1) - 0.12
        assert radius[row] == abs(states[costly] - states[row]).max(1).min(initial=SMALL.size) - 1
    assert len(set(radius)) > 1


@pytest.mark.parametrize("zeta", [0.005, 0.05, 0.1, 0.15])
def test_the_bound_of_equation_4_2_holds(q, zeta):
    played = grid.play(SMALL, q, grid.radius_rule(SMALL, grid.radii(SMALL, q, zeta)), 20000, seed=0)
    assert played["worst_loss"] <= zeta
    assert played["return"] >= played["optimal"] - zeta / (1 - SMALL.discount)


def test_silence_breaks_that_bound(q):
    played = grid.play(SMALL, q, lambda belief, news: np.zeros(len(belief), bool), 20000, seed=0)
    assert played["return"] < played["optimal"] - 0.005 / (1 - SMALL.discount) and played["messages_a_step"] == 0


@pytest.mark.parametrize("solver", ["q_learning", "sarsa"])
def test_learned_tables_approach_the_exact_one(q, solver):
    learned = grid.Grid(size=4, solver=solver, samples=3_000_000).solve(np.random.default_rng(0))
    assert abs(learned - q).mean() < 0.02
    assert (q.max(1) - q[np.arange(len(q)), learned.argmax(1)]).mean() < 0.005


def test_the_regression_follows_the_radius_and_errs_on_the_safe_side(q):
    exact = grid.radii(SMALL, q, 0.15)
    fitted = grid.fitted_radii(SMALL, exact, np.random.default_rng(0))
    assert np.corrcoef(fitted, exact)[0, 1] > 0.3 and (np.floor(fitted) <= exact).mean() > 0.9
