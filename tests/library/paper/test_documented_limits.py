"""The limits of the paper's divergence that docs/loss.md and docs/multitask.md state."""

import numpy as np
import pytest

import cdd_jax
from helpers import each_variant

X1, X2, E1, E2 = np.random.default_rng(0).normal(size=(4, 20_000))


def logdet_on_covariances(law, x2):
    """Both samples follow `law(x, noise)`, so they differ in p(x) alone."""
    samples = X1, law(X1, E1), x2, law(x2, E2)
    return float(cdd_jax.conditional_divergence(*samples, divergence="logdet", matrix="covariance"))


@each_variant
def test_only_logdet_on_covariances_ignores_the_inputs_of_a_linear_law(variant):
    def divergence(x2, slope=2):
        return cdd_jax.conditional_divergence(
            X1, 2 * X1 + E1, x2, slope * x2 + E2, **variant
        ).item()

    ignored = divergence(2 * X2 + 1) < divergence(X2, slope=3) / 100
    assert ignored == (variant == {"divergence": "logdet", "matrix": "covariance"})


def test_logdet_on_covariances_responds_to_the_inputs_of_any_other_law():
    # The best lines have slopes 0 and 2 and residual variance 3, so the limit is (2 - 0)² / 3.
    assert logdet_on_covariances(lambda x, e: x**2 + e, X2 + 1) == pytest.approx(4 / 3, rel=0.1)
    assert logdet_on_covariances(lambda x, e: x + x * e, 2 * X2) > 1


@each_variant
def test_pairwise_divergence_can_miss_another_law_and_report_other_inputs(variant):
    def from_parabola(x, y):
        return cdd_jax.pairwise_divergence([(X1, X1**2 + E1), (x, y)], **variant)[0, 1].item()

    other_law = from_parabola(X2, -(X2**2) + E2)
    other_inputs = from_parabola(X2 + 1, (X2 + 1) ** 2 + E2)
    assert other_law < other_inputs / 100
