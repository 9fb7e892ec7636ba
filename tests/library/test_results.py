"""Printing and storing results."""

import pickle
from pathlib import Path

import jax
import numpy as np
import pytest

import cdd_jax
from helpers import assert_trees_close, two_samples


def results(key):
    data = two_samples(rows=(30, 30), noise=2)
    return [
        cdd_jax.conditional_test(key, *data, permutations=19),
        cdd_jax.permutation_test(key, *data, permutations=19),
        cdd_jax.select_features(*data[:2], 2),
    ]


@pytest.mark.parametrize("test", [cdd_jax.conditional_test, cdd_jax.permutation_test])
def test_a_result_prints_in_a_few_lines(test, key):
    text = str(test(key, *two_samples(noise=3)))
    assert "    pvalue=0.001996,\n" in text
    assert "null_distribution=<float32 array of shape (500,)>" in text
    assert len(text) < 700


def test_a_result_of_tracers_or_placeholders_prints_too(key):
    result = cdd_jax.permutation_test(key, *two_samples())
    assert "pvalue='leaf'" in repr(jax.tree.map(lambda _: "leaf", result))
    texts = []
    jax.eval_shape(lambda traced: texts.append(repr(traced)), result)
    assert "float32[500]" in texts[0]


def test_results_pickled_by_release_0_1_0_load_whole(key):
    stored = pickle.loads(Path(__file__).with_name("results_0.1.0.pickle").read_bytes())
    todays = results(key)
    assert list(map(type, stored)) == list(map(type, todays))
    assert_trees_close(stored[2], todays[2])

    # That release drew other splits, so its p-values are checked against its own draws.
    old, new = stored[1], todays[1]
    assert jax.tree.map(np.shape, old) == jax.tree.map(np.shape, new)
    assert_trees_close((old.statistic, old.width), (new.statistic, new.width))
    assert old.null_distribution[:2] == pytest.approx((0.011333, 0.020741), abs=1e-6)
    rank = 1 + np.sum(old.null_distribution >= old.statistic)
    assert (old.pvalue, old.width_pvalue) == pytest.approx((rank / 20, rank / 20))

    # That release's conditional test had other fits and patterns, so its values are listed here.
    old, new = stored[0], todays[0]
    assert jax.tree.map(np.shape, old) == jax.tree.map(np.shape, new)
    assert (old.statistic, old.pvalue, old.overlap) == pytest.approx((4.421, 0.05, 0.686), abs=1e-3)
    assert old.by_column()[2] == pytest.approx((-1.844, 1), abs=1e-3)
    assert old.by_level(2) == {}
