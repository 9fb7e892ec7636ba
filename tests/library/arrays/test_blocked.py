"""Arrays that are computed a block of rows at a time, against NumPy on the whole arrays."""

import jax
import numpy as np
import pytest
import threadpoolctl

from cdd_jax._arrays import algebra, passes
from cdd_jax._arrays.batches import scaled_to_device
from cdd_jax._arrays.blocked import at_rows, blocked, pointwise, stacked
from cdd_jax._arrays.namespace import using_numpy, xp
from cdd_jax._arrays.products import gram_matrix, inner_products

RNG = np.random.default_rng(0)
# Three blocks, which do not divide the rows evenly.
A, B = RNG.normal(size=(2, 3, 40_001)).astype(np.float32)
MATRIX, ORDER = RNG.normal(size=(2, 4)).astype(np.float32), RNG.permutation(40_001)


@pytest.fixture(params=["NumPy", "jit"])
def evaluate(request):
    def on_numpy(function, *arguments):
        with using_numpy():
            return function(*arguments)

    return on_numpy if request.param == "NumPy" else lambda f, *arguments: jax.jit(f)(*arguments)


def test_passes_give_the_values_and_sums_of_the_whole_arrays(evaluate):
    def kernel(a, b, picks):
        functions = stacked([pointwise(xp.tanh, blocked(a))[:, None] * b[None], 1 - blocked(b)])
        mixed = algebra.einsum("kl,ln->kn", MATRIX, functions[picks])
        return (
            passes.held(at_rows(mixed, xp.asarray(ORDER))),
            passes.total(functions**2),
            algebra.einsum("tn,kn->tk", a, mixed),
            algebra.gram(mixed, b[0] ** 2),
        )

    picks = np.array([10, 2, 2, 7])
    functions = np.vstack([*(np.tanh(row) * B for row in A.astype(float)), 1 - B])
    mixed = MATRIX @ functions[picks]
    expected = mixed[:, ORDER], (functions**2).sum(1), A @ mixed.T, mixed * B[0] ** 2 @ mixed.T
    for found, wanted in zip(evaluate(kernel, A, B, picks), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-4 * np.abs(wanted).max())


def test_only_the_functions_that_are_picked_are_computed():
    shapes = []
    with using_numpy():
        functions = pointwise(lambda v: shapes.append(v.shape) or -v, blocked(A))
        picked = stacked([functions, blocked(B)])[np.array([4, 1])]
        shapes.clear()
        np.testing.assert_array_equal(passes.held(picked), [B[1], -A[1]])
    assert {shape[0] for shape in shapes} == {1}


def test_threads_are_given_back_while_a_traceback_is_kept():
    def of_changing_shape(block):
        return np.zeros(2 if block[0, 0] == A[0, 0] else 3)

    with threadpoolctl.threadpool_limits(2, "blas"), using_numpy():
        with pytest.raises(ValueError, match="broadcast") as kept:
            passes.summed(of_changing_shape, blocked(A))
        libraries = threadpoolctl.ThreadpoolController().select(user_api="blas").info()
        assert kept.tb
        assert {library["num_threads"] for library in libraries} == {2}


def test_threads_change_no_digit_and_are_given_back():
    found = []
    for threads in 1, 2:
        with threadpoolctl.threadpool_limits(threads, "blas"), using_numpy():
            before = threadpoolctl.threadpool_info()
            found.append(algebra.gram(pointwise(xp.tanh, blocked(A))))
            assert threadpoolctl.threadpool_info() == before
    np.testing.assert_array_equal(*found)


def test_compiled_products_cover_every_function_in_use():
    functions = RNG.normal(size=(300, 20)).astype(np.float32)
    expected, products = functions @ functions.T, jax.jit(inner_products)
    for used in 1, 129, 300:
        found = jax.jit(gram_matrix)(functions, used)[:used, :used]
        np.testing.assert_allclose(found, expected[:used, :used], atol=1e-4)
        np.testing.assert_allclose(
            products(functions, functions, used)[:used], expected[:used], atol=1e-4
        )


def test_sizes_follow_the_memory_of_an_accelerator(monkeypatch):
    class Accelerator:
        platform = "gpu"

        def memory_stats(self):
            return {"bytes_limit": 2**36}

    assert scaled_to_device(7, 1 / 256) == 7
    monkeypatch.setattr(jax, "local_devices", lambda backend: [Accelerator()])
    assert scaled_to_device(7, 1 / 256) == 2**28
