import jax
import numpy as np
import pytest

import cdd_jax
from cdd_jax._arrays import random
from cdd_jax._arrays.running import run
from helpers import assert_trees_close, two_samples

KEY = np.array([0x9E3779B9, 12345], np.uint32)
each_library = pytest.mark.parametrize("work", [0, np.inf], ids=["numpy", "jax"])


def folded_uniforms(key, numbers, counters):
    return random.uniform(random.fold_in(key[:, None], numbers)[..., None], counters[None])


@each_library
def test_uniform_draws_are_those_of_jax(work):
    numbers = np.int32([0, 1, 2**31 - 1])
    expected = [jax.random.uniform(jax.random.fold_in(KEY, n), (5000,)) for n in numbers]
    found = run(folded_uniforms, KEY, numbers, np.arange(5000), work=work)
    np.testing.assert_array_equal(found, expected)


def shuffled(key, count):
    return random.permutation(key, 2000, count)


@each_library
@pytest.mark.parametrize("count", [1625, 1626])
def test_permutations_are_those_of_jax_whatever_the_padding(count, work):
    expected = np.r_[jax.random.permutation(KEY, count), count:2000]
    np.testing.assert_array_equal(run(shuffled, KEY, count, work=work), expected)


def drawn_subsets(key, numbers, count, length):
    return random.subsets(key, numbers, length, count, 20)


@each_library
def test_a_subset_depends_on_neither_its_batch_nor_the_padding(work):
    alone = run(drawn_subsets, KEY, np.int32([7]), 70, length=70, work=0)
    among = np.asarray(run(drawn_subsets, KEY, np.arange(1, 501), 70, length=200, work=work))
    np.testing.assert_array_equal(among[:70, 6:7], alone)
    assert (among.sum(axis=0) == 20).all()
    assert not among[70:].any()


@pytest.mark.parametrize("test", [cdd_jax.permutation_test, cdd_jax.conditional_test])
def test_an_rbg_key_gives_the_same_draws_at_any_batch_size_and_other_keys_other_draws(test):
    first, again, other = (
        test(jax.random.key(seed, impl="rbg"), *two_samples(), batch_size=size)
        for seed, size in [(0, 20), (0, 200), (1, 200)]
    )
    assert_trees_close(first, again)
    assert abs(np.corrcoef(first.null_distribution, other.null_distribution)[0, 1]) < 0.2


def test_a_raw_key_is_the_typed_one():
    raw, typed = (
        cdd_jax.permutation_test(make(7), *two_samples())
        for make in (jax.random.PRNGKey, jax.random.key)
    )
    assert_trees_close(raw, typed, 0)
