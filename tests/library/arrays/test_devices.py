import functools
import os
import re
import subprocess
import sys
import types

import jax
import jax.extend
import jax.numpy as jnp
import pytest

import cdd_jax
from helpers import each_variant, two_samples

SPREAD = """
import jax, numpy as np, cdd_jax
jax.config.update("jax_num_cpu_devices", 3)
x1, x2, y1, y2 = np.random.default_rng(0).normal(size=(4, 60))
key, devices = jax.random.key(0), jax.local_devices()
for test, options in (cdd_jax.permutation_test, {"width": [1, 2]}), (cdd_jax.conditional_test, {}):
    def call(key=key):
        return test(key, x1, y1, x2, y2, permutations=100, batch_size=20, **options)
    spread = call()
    with jax.default_device(devices[0]):
        alone = call()
    assert spread.pvalue.devices() == set(devices) and alone.pvalue.devices() == {devices[0]}
    assert float(spread.pvalue) == float(alone.pvalue) and 0.02 < alone.pvalue < 1
    np.testing.assert_allclose(spread.null_distribution, alone.null_distribution, 1e-3, 1e-6)
    assert "shard_map" not in str(jax.make_jaxpr(call)())

from cdd_jax._arrays.devices import local_mesh, map_over_devices
assert local_mesh(jax.device_put(key, devices[1])) is None
with jax.set_mesh(jax.make_mesh((3,), ("batch",))):
    assert local_mesh(key) is None
def worker(indices):
    return np.zeros(len(indices), int) + jax.lax.axis_index("permutations")
mesh = local_mesh(key)
assert jax.jit(lambda: map_over_devices(worker, 8, 2, mesh))().tolist() == [0, 0, 0, 1, 1, 1, 2, 2]
"""


@pytest.mark.slow
def test_three_devices_share_the_permutations_and_give_the_pvalue_of_one():
    environment = os.environ | {"JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-c", SPREAD], check=True, env=environment, timeout=300)


def loop_lengths(jaxpr):
    for equation in jaxpr.eqns:
        if equation.primitive.name == "scan":
            yield equation.params["length"]
        for inner in jax.extend.core.jaxprs_in_params(equation.params):
            yield from loop_lengths(inner)


@pytest.mark.parametrize("bins", [None, 128])
def test_an_accelerators_loops_do_not_run_over_rows_or_splits(bins, key, monkeypatch):
    device = types.SimpleNamespace(platform="gpu", memory_stats=lambda: {"bytes_limit": 2**36})
    monkeypatch.setattr(jax, "local_devices", lambda backend=None: [device])
    x, y = (jax.ShapeDtypeStruct(shape, "float32") for shape in [(250_001, 20), (250_001,)])
    test = functools.partial(cdd_jax.permutation_test, permutations=1000, bins=bins)
    # The longest loop is over the 32 nodes of the quadrature.
    assert max(loop_lengths(jax.make_jaxpr(test)(key, x, y, x, y).jaxpr)) == 32


def assert_portable(function, *arguments):
    text = jax.export.export(jax.jit(function), platforms=["cuda", "tpu"])(*arguments).mlir_module()
    assert not re.findall(r"custom_call @(?!cu_threefry|Sharding)\w+", text)
    products = re.findall(r"stablehlo.dot_general.*", text)
    assert [line for line in products if "HIGHEST" not in line] == []


@pytest.mark.parametrize("call", [jnp.linalg.eigh, lambda matrix: matrix @ matrix])
def test_the_check_refuses_a_vendor_call_and_a_rounded_product(call):
    with pytest.raises(AssertionError):
        assert_portable(call, jnp.eye(3))


@each_variant
def test_the_papers_kernels_lower_for_accelerators(variant, key):
    def kernels(key, x1, y1, x2, y2):
        return (
            cdd_jax.permutation_test(key, x1, y1, x2, y2, **variant),
            cdd_jax.marginal_test(key, x1, x2, width="ladder", bins=8, **variant),
            jax.grad(functools.partial(cdd_jax.conditional_divergence, **variant))(x1, y1, x2, y2),
            cdd_jax.marginal_divergence(x1, x2, **variant),
            cdd_jax.pairwise_divergence([(x1, y1), (x2, y2)], **variant),
            cdd_jax.select_features(x1, y1, 2, **variant),
        )

    assert_portable(kernels, key, *two_samples(rows=(20, 30)))


def test_the_other_kernels_lower_for_accelerators(key):
    schemes = {}, {"conditional": True}, {"window": 10, "false_alarm_interval": 100}

    def scan(key, x, y, **scheme):
        start = cdd_jax.DriftDetector(key, **scheme).init(inputs=3)
        return jax.lax.scan(cdd_jax.DriftDetector.step, start, (x, y))[1]

    def kernels(key, x1, y1, x2, y2):
        a = cdd_jax.correntropy_matrix(x1, cdd_jax.silverman_width(x1))
        b = cdd_jax.covariance_matrix(x2)
        return (
            cdd_jax.von_neumann_divergence(a, b),
            cdd_jax.logdet_divergence(a, b),
            cdd_jax.conditional_test(key, x1, y1, x2, y2),
            cdd_jax.conditional_effect(key, x1, y1, x2, y2),
            cdd_jax.adjusted_divergence(x1, y1, x2, y2),
            jax.grad(cdd_jax.alignment_loss)(x1, y1, x2, y2),
            jax.grad(cdd_jax.prior_loss, 1)(key, x1, x2),
            *(scan(key, x1, y1, **scheme) for scheme in schemes),
        )

    assert_portable(kernels, key, *two_samples(rows=(20, 30)))
