"""Which way a call runs."""

from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

import cdd_jax
from cdd_jax._arrays.namespace import on_numpy
from cdd_jax._arrays.running import run
from helpers import assert_trees_close, two_samples


def test_tables_and_tasks_of_29_shapes_compile_nothing(key, compilations):
    tables = [two_samples(rows=(100 + 9 * n, 300 - n), columns=1 + n) for n in range(29)]
    for x1, y1, x2, y2 in tables:
        cdd_jax.conditional_test(key, x1, y1, x2, y2, permutations=19)
        cdd_jax.permutation_test(key, x1, y1, x2, y2, permutations=19)
    cdd_jax.pairwise_divergence([(x[:, 0], y) for x, y, *_ in tables])
    assert not compilations


def test_a_very_large_call_compiles_and_serves_every_width(compilations):
    z = np.random.default_rng(0).normal(size=(8000, 500)).astype(np.float32)
    matrices = [cdd_jax.correntropy_matrix(z, width) for width in (5, 10.0)]
    assert len(compilations) == 1
    assert_trees_close(np.asarray(matrices[1])[:3, :3], cdd_jax.correntropy_matrix(z[:, :3], 10))


def test_threads_do_not_see_each_others_way():
    def kernel():
        with ThreadPoolExecutor(1) as pool:
            return on_numpy(), pool.submit(on_numpy).result()

    assert run(kernel, work=0) == (True, False)


def test_an_error_in_a_direct_call_leaves_later_calls_free_to_compile():
    with pytest.raises(ZeroDivisionError):
        run(lambda: 1 / 0, work=0)
    assert not jax.jit(lambda: run(on_numpy, work=0))()
