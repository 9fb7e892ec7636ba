"""The conditional divergence between every pair of tasks (section 5.1)."""

import functools
from collections.abc import Iterable

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._bregman import Regressions, directed, integration_rule, regressions
from cdd_jax._cholesky import regularized
from cdd_jax._divergences import rows_and_width
from cdd_jax._inputs import Table, conditional_pool
from cdd_jax._matrices import sample_matrix
from cdd_jax._options import Divergence, Matrix, Options, Scalar, Target, checked_options


def pairwise_divergence(
    tasks: Iterable[tuple[Table, Table]],
    *,
    divergence: Divergence = "von_neumann",
    matrix: Matrix = "correntropy",
    width: Scalar | None = None,
    standardize: bool = True,
    ridge: Scalar | None = None,
    target: Target = "continuous",
) -> Array:
    """Returns the symmetric conditional divergence (Eq. 11) between every two tasks.

    The scaling, the width and the classes come from the rows of all tasks together, so that the
    entries can be compared. Tasks of any sizes take one compilation.

    Args:
        tasks: T pairs (x, y) with the same columns. The other arguments are those of
            `conditional_divergence`.

    Returns:
        A symmetric (T, T) matrix with a zero diagonal.

    Example:
        >>> import cdd_jax, jax
        >>> x, noise = jax.random.normal(jax.random.key(0), (2, 300))
        >>> tasks = [(x, x + noise), (x[:200], (x + noise)[:200]), (x, noise)]
        >>> distances = cdd_jax.pairwise_divergence(tasks)
        >>> print(distances[0, 1] < distances[0, 2])
        True
    """
    options = checked_options(divergence, matrix, width, standardize, ridge)
    xs, ys = {}, {}
    for index, task in enumerate(tasks):
        if not isinstance(task, tuple | list) or len(task) != 2:
            raise ValueError(f"tasks[{index}] is not a pair; pass tasks as [(x, y), (x, y), ...].")
        xs[f"x of tasks[{index}]"], ys[f"y of tasks[{index}]"] = task
    if not xs:
        raise ValueError("tasks is empty; pass tasks as [(x, y), (x, y), ...].")
    pool = conditional_pool(xs, ys, target, options.invariance)
    sizes = np.array(pool.sizes, np.int32)
    return _pairwise(pool.rows, pool.columns, sizes, options, max(pool.sizes), pool.targets)


@functools.partial(jax.jit, static_argnames=("longest", "targets"))
def _pairwise(
    rows: Array, columns: Array, sizes: Array, options: Options, longest: int, targets: int
) -> Array:
    rows, width = rows_and_width(rows, columns, options)
    positions = jnp.arange(longest, dtype=sizes.dtype)

    def task_matrix(bounds: tuple[Array, Array]) -> Array:
        # A short task is padded with its own rows, which keeps its anchors and its range.
        start, size = bounds
        return sample_matrix(rows[start + positions % size], width, present=positions < size)

    matrices = lax.map(task_matrix, (jnp.cumsum(sizes) - sizes, sizes))
    matrices, _ = regularized(matrices, options.ridge)
    shifts, weights = integration_rule(matrices, options.divergence)
    fits = lax.map(lambda matrix: regressions(matrix, shifts, targets), matrices)

    def from_task(fit: Regressions) -> Array:
        return jax.vmap(lambda other: directed(fit, other, shifts, weights))(fits)

    one_way = lax.map(from_task, fits)
    return (one_way + one_way.T) / 2
