"""Rough costs of the fast path, by which `run` decides whether compiling would pay.

Each is counted in multiplications of a large matrix product. The factors allow for how much slower
NumPy does each kind of step, and were fitted to its times on one core.
"""

from cdd_jax._inputs.options import Divergence


def feature_work(rows: int, columns: int) -> float:
    """Of the Fourier features of every value in a table."""
    return 2e4 * rows * columns


def matrix_work(rows: int, columns: int) -> float:
    """Of one correntropy matrix: the features of each value, and their products."""
    return feature_work(rows, columns) + 64 * rows * columns**2


def factorization_work(matrices: int, columns: int, divergence: Divergence) -> float:
    """Of the regressions in some matrices, at every shift of the diagonal."""
    return 20 * matrices * (1 if divergence == "logdet" else 32) * columns**3


def split_work(rows: int, columns: int) -> float:
    """Of one split of a test: its mask, its two matrices and their divergence."""
    return rows * (700 + 64 * columns + columns**2) + 100 * columns**3
