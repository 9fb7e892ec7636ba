from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from scipy import stats
from scipy.integrate import trapezoid

import cdd_jax
from cdd_jax._losses.prior import _features
from helpers import jitted

slope = jitted(jax.grad(cdd_jax.prior_loss, argnums=1))


def samples(rows=256, columns=2):
    return np.random.default_rng(0).normal(size=(2, rows, columns))


@pytest.mark.parametrize(("shift", "scale"), [(0.2, 1), (0, 1.2)])
def test_near_a_match_it_is_a_squared_wasserstein_distance(key, shift, scale):
    prior = stats.norm.ppf((np.random.default_rng(0).permutation(1000) + 0.5) / 1000)
    codes = shift + scale * prior
    moves = 3.5 * (np.arcsinh(codes / 3.5) - np.arcsinh(prior / 3.5))
    # Thin tails count for less, by the 0.01 that is added to each tent's share.
    middle = (prior + codes) / 2
    shares = 7 / 23 * stats.norm.pdf(middle) * np.hypot(1, middle / 3.5)
    expected = 30 * np.mean(moves**2 * shares / (shares + 0.01))
    # Against itself, all that remains is minus the sampling variance.
    found = cdd_jax.prior_loss(key, codes, prior) - cdd_jax.prior_loss(key, prior, prior)
    assert found == pytest.approx(expected, rel=0.15)


def test_small_batches_of_the_prior_score_zero_on_average(key):
    rng = np.random.default_rng(0)
    codes, priors = rng.normal(size=(100, 16, 2)), rng.normal(size=(100, 256, 2))
    losses = jax.jit(jax.vmap(cdd_jax.prior_loss))(jax.random.split(key, len(codes)), codes, priors)
    assert abs(losses.mean()) < 3 * stats.sem(losses) < 3


@pytest.mark.parametrize("spread", [1, 1e-6, 0])
def test_gradients_are_right_even_when_all_codes_are_equal(key, spread):
    codes, prior = samples()
    codes, direction = 0.3 + spread * codes, np.random.default_rng(1).normal(size=codes.shape)
    single = slope(key, codes, prior)
    with jax.enable_x64(True):
        ahead, behind = (
            cdd_jax.prior_loss(key, codes + h * direction, prior) for h in (1e-6, -1e-6)
        )
        expected = float(ahead - behind) / 2e-6
    assert np.sum(np.asarray(single) * direction) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("law", [stats.uniform(0.01, 0.01), stats.cauchy(), stats.dweibull(5)])
def test_descent_takes_collapsed_codes_to_the_prior(key, law):
    unit = law.ppf(0.75) - law.ppf(0.25)
    codes = law.median() + unit * (3 + 1e-5 * samples()[0])
    # A short memory, or the steep start would slow every later step.
    optimizer = optax.adam(optax.linear_schedule(0.2 * unit, 0, 400), b2=0.9)
    state, rng = optimizer.init(codes), np.random.default_rng(1)
    update = jax.jit(optimizer.update)
    for step_key in jax.random.split(key, 400):
        change, state = update(slope(step_key, codes, law.rvs((256, 2), rng)), state)
        codes = codes + np.asarray(change)
    assert max(stats.kstest(column, law.cdf).statistic for column in codes.T) < 0.06
    assert abs(stats.spearmanr(codes).statistic) < 0.1


def test_it_sees_one_axis_among_many(key):
    codes, prior = samples(2000, 32)
    changed = np.c_[np.sign(codes[:, :1]), codes[:, 1:]]
    assert cdd_jax.prior_loss(key, changed, prior) > 2 + cdd_jax.prior_loss(key, codes, prior)


def test_the_order_of_many_draws_hardly_matters(key):
    codes, prior = samples(2048, 1)
    prior[::2] += 8
    shuffled = np.random.default_rng(1).permutation(prior)
    expected = float(cdd_jax.prior_loss(key, codes, shuffled))
    assert cdd_jax.prior_loss(key, codes, prior) == pytest.approx(expected, rel=0.2)


def test_units_and_offsets_change_nothing(key):
    codes, prior = samples()
    moved = (np.array([1e-6, 1e6]) * (side + 1e9) for side in (2 * codes, prior))
    expected = cdd_jax.prior_loss(key, 2 * codes, prior)
    assert cdd_jax.prior_loss(key, *moved) == pytest.approx(float(expected), rel=1e-3)


def test_constant_priors_and_wild_codes_give_finite_gradients(key):
    codes, prior = samples()
    codes[0], prior[:, 1] = 1e30, 5
    assert np.isfinite(slope(key, codes, prior)).all()


def test_bad_input_is_named_or_gives_nan(key):
    codes, prior = samples()
    with pytest.raises(ValueError, match="codes has 2 columns and prior_samples has 1"):
        cdd_jax.prior_loss(key, codes, prior[:, 0])
    with pytest.raises(ValueError, match="prior_samples has 4 rows"):
        cdd_jax.prior_loss(key, codes, prior[:4])
    for value in np.nan, np.inf:
        codes[3, 1] = value
        with pytest.raises(ValueError, match=f"codes has {value} at row 3, column 1"):
            cdd_jax.prior_loss(key, codes, prior)
        assert jnp.isnan(jax.jit(cdd_jax.prior_loss)(key, codes, prior))


def test_the_binned_features_are_those_of_every_tent_integrated_at_every_row():
    places = np.random.default_rng(0).uniform(-4, 28, 200).astype(np.float32)
    tents = [partial(np.interp, xp=np.arange(24), fp=peak) for peak in np.eye(24)]
    ramps = np.array(
        [
            trapezoid(tent(path := np.linspace(knot, places, 4001)), path, axis=0)
            for knot, tent in enumerate(tents)
        ]
    )
    found = jax.jit(_features)(places)
    np.testing.assert_allclose(found.tent, [tent(places).mean() for tent in tents], atol=1e-6)
    np.testing.assert_allclose(found.ramp, ramps.mean(axis=1), atol=1e-5)
    np.testing.assert_allclose(found.noise, ramps.var(axis=1, ddof=1) / 200, rtol=1e-4)
