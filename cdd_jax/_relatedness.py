"""The conditional divergence between every pair of tasks (section 5.1)."""

import dataclasses
import functools
from collections.abc import Iterable, Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from cdd_jax._arrays.cholesky import regularized
from cdd_jax._arrays.numerics import diagonal
from cdd_jax._inputs.options import Divergence, Matrix, Options, Scalar, Target, checked_options
from cdd_jax._inputs.tables import Table, conditional_pool
from cdd_jax._paper.bregman import Regressions, directed, regressions
from cdd_jax._paper.divergences import rows_and_width
from cdd_jax._paper.fast.quadrature import integration_rule
from cdd_jax._paper.matrices import sample_matrix

# Another length of padding costs as much to compile as this many rows cost to compute.
_ROWS_WORTH_SAVING = 2**17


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
    entries can be compared. Tasks of any sizes take two compilations, and a very long task does
    not slow the others. A task may have constant columns, or fewer rows than columns.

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
    groups = _by_length(pool.sizes)
    # Compiled apart, each half serves every choice of the options that only the other reads.
    matrices = _task_matrices(
        pool.rows, pool.columns, sizes, groups, dataclasses.replace(options, divergence="logdet")
    )
    return _all_pairs(matrices, options.ridge, options.divergence, pool.targets)


def _by_length(sizes: Sequence[int]) -> dict[int, np.ndarray]:
    """Returns a few lengths to pad to, each with the indices of its tasks."""
    descending = np.sort(sizes)[::-1]
    lengths = [int(descending[0])]
    for position, size in enumerate(descending.tolist()):
        saved = (lengths[-1] - size) * (len(sizes) - position)
        if 4 * size <= lengths[-1] and saved >= _ROWS_WORTH_SAVING:
            lengths.append(size)
    lengths.reverse()
    chosen = np.searchsorted(lengths, sizes)
    return {length: np.flatnonzero(chosen == index) for index, length in enumerate(lengths)}


@jax.jit
def _task_matrices(
    rows: Array, columns: Array, sizes: Array, groups: dict[int, Array], options: Options
) -> Array:
    rows, width = rows_and_width(rows, columns, options)
    starts = jnp.cumsum(sizes) - sizes

    def task_matrix(positions: Array, task: Array) -> Array:
        # A short task is padded with its own rows, which keeps its anchors and its range.
        padded = rows[starts[task] + positions % sizes[task]]
        return sample_matrix(padded, width, present=positions < sizes[task])

    matrices = jnp.zeros((len(sizes), rows.shape[1], rows.shape[1]), rows.dtype)
    for length, tasks in groups.items():
        of_task = functools.partial(task_matrix, jnp.arange(length, dtype=sizes.dtype))
        matrices = matrices.at[tasks].set(lax.map(of_task, tasks))
    return matrices


@functools.partial(jax.jit, static_argnames=("divergence", "targets"))
def _all_pairs(
    matrices: Array, ridge: Scalar | None, divergence: Divergence, targets: int
) -> Array:
    matrices = regularized(matrices, ridge)
    shifts, weights = integration_rule(diagonal(matrices), divergence)
    fits = lax.map(lambda matrix: regressions(matrix, shifts, targets), matrices)

    def from_task(fit: Regressions) -> Array:
        return jax.vmap(lambda other: directed(fit, other, shifts, weights))(fits)

    one_way = lax.map(from_task, fits)
    return (one_way + one_way.T) / 2
