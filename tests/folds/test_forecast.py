import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks.forecasters import (
    brier,
    by_field,
    ema,
    follow,
    model_outcomes,
    ours,
    running_mean,
    simulated,
    steady,
    swapped,
)


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 2000)), min_size=1))
def test_the_forecast_is_never_certain(stretches):
    forecasts = ours(np.repeat(*zip(*stretches, strict=True)))
    assert forecasts[0] == 0.5
    assert ((forecasts > 0) & (forecasts < 1)).all()


def test_answers_pass_as_often_as_was_forecast():
    rates = np.random.default_rng(1).random((400, 2))
    agents = [simulated(seed, (early, 1500), (late, 1500)) for seed, (early, late) in enumerate(rates)]
    forecasts, scores = np.concatenate([ours(agent) for agent in agents]), np.concatenate(agents)
    for tenth in range(10):
        alike = (forecasts * 10).astype(int) == tenth
        assert scores[alike].mean() == pytest.approx(forecasts[alike].mean(), abs=0.015)


@pytest.mark.parametrize("rate", [0, 0.01, 0.1, 0.5, 0.8, 0.95, 0.99, 0.999, 1])
def test_a_steady_agent_seldom_seems_to_drift(rate):
    _, drifts = follow(simulated(2, (rate, 500_000)))
    assert np.count_nonzero(drifts) <= (25 if 0 < rate < 1 else 0)


@pytest.mark.parametrize(("before", "after"), [(0.9, 0.6), (0.99, 0.85), (0.6, 0.9)])
def test_a_change_is_noticed_soon_and_once(before, after):
    drifts = np.array([follow(simulated(seed, (before, 1000), (after, 1000)))[1][1000:] for seed in range(200)])
    noticed = drifts == np.sign(after - before)
    assert noticed.any(axis=1).all()
    assert np.median(noticed.argmax(axis=1)) < 100
    assert np.mean(np.count_nonzero(drifts, axis=1) == 1) > 0.9


def test_fractional_scores_are_forecast_and_their_fall_is_noticed():
    random = np.random.default_rng(3)
    forecasts, drifts = follow(np.r_[random.beta(9, 1, 20_000), random.beta(6, 4, 1000)])
    assert forecasts[[19_999, -1]] == pytest.approx([0.9, 0.6], abs=0.02)
    assert not drifts[:20_000].any()
    assert drifts[drifts != 0].tolist() == [-1]


@pytest.fixture(scope="module", params=["by model", "by model and field"])
def tables(shared, request):
    fields, passes = model_outcomes(shared)
    return [passes] if request.param == "by model" else by_field(fields, passes)


def test_on_real_models_it_is_no_worse_than_the_running_mean(tables):
    assert brier(ours, steady(tables)) <= brier(running_mean, steady(tables))


def test_it_beats_the_mean_and_the_ema_when_a_real_model_is_swapped(tables):
    agents = swapped(tables)
    assert brier(ours, agents) < min(brier(running_mean, agents), brier(ema, agents))
