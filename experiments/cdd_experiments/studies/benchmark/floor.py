"""vN(C)'s time if all its arithmetic ran at the rate of a large matrix product."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np

from cdd_experiments.studies.benchmark.subjects import Samples, Workload, joints_and_width


def workload(samples: Samples, permutations: int) -> tuple[Workload, float]:
    """Returns a product that fills the device, and the operations of one test."""
    joints, width = joints_and_width(samples)
    pooled = np.vstack(joints)
    features = feature_count(np.ptp(pooled) / width, float(jnp.finfo(jnp.zeros(()).dtype).eps))
    count = operations(len(pooled), pooled.shape[1], features, permutations + 1)
    size = 2048 if jax.default_backend() == "cpu" else 8192
    matrix = jax.random.normal(jax.random.key(0), (size, size))
    product = functools.partial(jnp.matmul, matrix, matrix, precision="highest")
    return Workload(product, count / (2 * size**3)), count


def feature_count(span: float, epsilon: float) -> int:
    """Returns how many sines and cosines give the kernel over a span of widths (docs/method.md)."""
    reach = math.sqrt(-2 * math.log(epsilon))
    return 2 * math.ceil(reach * (span + reach) / (2 * math.pi))


def operations(rows: int, columns: int, features: int, splits: int) -> float:
    """Counts multiplications and additions. Masks, sines and the quadrature come free."""
    triangle = columns * (columns + 1) / 2
    row_products = 2 * rows * triangle * features
    masked_sums = 2 * rows * (triangle + columns * features)
    mean_products = 2 * triangle * features
    reduction_to_tridiagonal = 4 / 3 * columns**3
    return row_products + splits * (masked_sums + 2 * (mean_products + reduction_to_tridiagonal))
