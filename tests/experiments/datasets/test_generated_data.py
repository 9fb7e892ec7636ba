import numpy as np
import pytest
from scipy import stats

from cdd_experiments.datasets import elliptical, power_models, priors
from cdd_experiments.datasets.shifts import CHANGES, INPUTS


@pytest.mark.parametrize("model", power_models.MODELS)
def test_the_models_have_the_papers_noise(model):
    x, y = power_models.sample(np.random.default_rng(0), model, 5000, 3)
    signal = x if model in ("a", "b") else np.log(x**2) / 2
    law = "norm" if model in ("a", "c") else "logistic"
    assert stats.kstest(y - 1 - signal.sum(axis=1), law).pvalue > 0.01


def test_the_families_have_the_right_radii():
    rng = np.random.default_rng(0)
    normal, heavy = elliptical.gaussian(rng, 5000, 6, 2.0), elliptical.student(rng, 5000, 6, 3.0)
    assert stats.kstest(np.sum(normal**2, axis=1) / 2, stats.chi2(6).cdf).pvalue > 0.001
    assert stats.kstest(np.mean(heavy**2, axis=1), stats.f(6, 3).cdf).pvalue > 0.001


@pytest.mark.parametrize("name", INPUTS)
def test_only_the_unchanged_inputs_are_standard_normal(name):
    x = INPUTS[name](np.random.default_rng(0), 20_000, 3)
    normal = stats.kstest(x.sum(axis=1) / np.sqrt(3), "norm").pvalue > 1e-4
    assert normal == (name == "unchanged")


@pytest.mark.parametrize(
    ("name", "moments"), [("offset", (0.3, 1, 0)), ("skewness", (0, 1, 2)), ("tails", (0, 1, 0))]
)
def test_changes_in_the_noise_have_their_stated_moments(name, moments):
    noise = CHANGES[name][1](np.random.default_rng(0), np.zeros((400_000, 3))) - 1
    assert (noise.mean(), noise.var(), stats.skew(noise)) == pytest.approx(moments, abs=0.04)


@pytest.mark.parametrize("prior", priors.TITLES)
def test_each_prior_is_standard_and_matches_its_density(prior):
    draws = priors.sample(prior, np.random.default_rng(1), 100_000)
    np.testing.assert_allclose(draws.T @ draws / len(draws), np.eye(2), atol=0.02)
    counts, edges, _ = np.histogram2d(*draws.T, bins=120, range=[[-6, 6]] * 2, density=True)
    centres = np.stack(np.meshgrid(*[edges[1:] - 0.05] * 2, indexing="ij"), axis=-1)
    assert np.abs(counts - priors.density(prior, centres)).sum() * 0.1**2 < 0.2


def test_reshuffling_keeps_each_row_in_its_concept(flipped):
    shuffled = flipped.reshuffled(np.random.default_rng(1))
    assert (shuffled.x != flipped.x).any()
    for concept in slice(400), slice(400, None):
        before, after = (sorted(np.c_[s.x, s.y][concept].tolist()) for s in (flipped, shuffled))
        assert before == after
