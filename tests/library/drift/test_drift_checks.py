import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import cdd_jax
from cdd_jax._drift import schemes
from cdd_jax._drift.martingales import log_mixture
from cdd_jax._drift.stopping import significant


def test_the_mixture_is_a_test_martingale_over_all_orders_of_the_rows():
    rng = np.random.default_rng(0)
    x, y = rng.standard_t(2, size=(8, 2)), rng.normal(size=(8, 1))
    # The last two rows are absent.
    orders = np.array([(*order, 6, 7) for order in itertools.permutations(range(6))])

    @jax.jit
    def mixtures(x, y):
        def mixture(x, y):
            logs = log_mixture(x, y, jnp.arange(8) < 6, 4)
            return jnp.stack([logs[0], logs.max()])

        return jnp.exp(jax.vmap(mixture)(x, y)).T

    first, most = np.asarray(mixtures(x[orders], y[orders]))
    assert first.mean() == pytest.approx(1, abs=1e-3)
    assert most.max() > 3
    # Ville's inequality, at every threshold.
    assert (np.sort(most)[::-1] * np.arange(1, 721) / 720).max() <= 1 + 1e-3


@jax.jit
def decide(values, leaders, start):
    return significant(lambda draws: values[draws], leaders, start, 50, 5, values.dtype)


def test_stopping_early_gives_the_decision_of_all_draws():
    rng, decisions = np.random.default_rng(0), []
    for _ in range(200):
        values = rng.integers(100, size=51).astype(np.float32)
        values[0] = rng.integers(85, 100)
        leaders = 1 + rng.permutation(50)[:7].astype(np.int32)
        alarm, leaders = decide(values, leaders, rng.integers(1000))
        assert alarm == (np.sum(values >= values[0]) <= 5)
        assert len(set(leaders.tolist()) - {0}) == 7
        if alarm:
            np.testing.assert_array_equal(values[leaders], np.sort(values[1:])[::-1][:7])
        decisions.append(alarm)
    assert 0.2 < np.mean(decisions) < 0.8


@pytest.mark.parametrize("spoilt", [slice(0, 1), slice(20, 30)])
def test_nan_never_alarms(spoilt):
    values = np.linspace(1, 0, 51, dtype=np.float32)
    assert decide(values, np.arange(1, 8, dtype=np.int32), 0)[0]
    values[spoilt] = np.nan
    assert not decide(values, np.arange(1, 8, dtype=np.int32), 0)[0]


def test_the_papers_scheme_is_algorithm_1_and_keeps_its_splits_as_it_slides(key):
    settings = cdd_jax.DriftDetector(key, window=100).init(2).settings
    rows = np.random.default_rng(0).normal(size=(204, 3)).astype(np.float32)

    @jax.jit
    def divergences(rows, clock):
        words, x, y = jax.random.key_data(key), rows[:, :2], rows[:, 2:]
        return schemes._two_windows(settings, words, x, y, clock)(jnp.arange(100))

    before, after = divergences(rows[4:], 200), divergences(rows[:200], 204)
    halves = [part for half in np.split(rows[:200], 2) for part in (half[:, :2], half[:, 2])]
    np.testing.assert_allclose(after[0], cdd_jax.conditional_divergence(*halves), rtol=1e-3)
    assert np.corrcoef(before, after)[0, 1] > 0.7
