"""The conditional divergence between every pair of tasks (section 5.1)."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from jax import Array

from cdd_jax._arrays.cholesky import regularized
from cdd_jax._arrays.control import map_over, updated
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import diagonal, nan_unless
from cdd_jax._arrays.running import run
from cdd_jax._inputs.options import Divergence, Matrix, Options, Scalar, Target, checked_options
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.tables import conditional_pool
from cdd_jax._inputs.weights import PerSample
from cdd_jax._paper.fast.covariances import sample_matrix
from cdd_jax._paper.fast.quadrature import node_count, quadrature
from cdd_jax._paper.fast.regressions import directed, regressions
from cdd_jax._paper.fast.work import factorization_work, matrix_work
from cdd_jax._paper.scaling import explain_nan, scaled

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
    weights: PerSample | None = None,
) -> Array:
    """Returns the symmetric conditional divergence (Eq. 11) between every two tasks.

    A small entry does not show that two tasks share p(y|x), nor a large one that they do not.
    Eq. 11 responds to p(x) too, and can miss a change in a curve. `conditional_test` asks that.

    The scaling, the width and the classes come from the rows of all tasks together, so that the
    entries can be compared. A very long task does not slow the others. A task may have constant
    columns, or fewer rows than columns.

    Args:
        tasks: T pairs (x, y) with the same columns. The other arguments are those of
            `conditional_divergence`.
        weights: an array for each task, which says how many times each of its rows counts.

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
    pool = conditional_pool(xs, ys, target, options.invariance, weights=weights)
    (rows, columns), count = pool.rows.shape, len(xs)
    pairs = count**2 * node_count(pool.rows.dtype, divergence) * pool.outputs
    work = matrix_work(rows, columns) + factorization_work(count, columns, divergence)
    work += pairs * columns * (300 + columns)
    distances = run(_all_pairs, pool, options, _by_length(pool.sizes), work=work)
    explain_nan(distances, pool, options)
    return distances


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


def _all_pairs(pool: Pool, options: Options, groups: dict[int, Array]) -> Array:
    rows, width, _, valid = scaled(pool.rows, pool.weights, pool.columns, options)

    def task_matrix(length: int, task: Array) -> Array:
        z, weights = pool.sample(rows, task, length)
        return sample_matrix(z, width, weights)

    matrices = xp.zeros((len(pool.sizes), rows.shape[1], rows.shape[1]), rows.dtype)
    for length, tasks in groups.items():
        matrices = updated(matrices, tasks, map_over(functools.partial(task_matrix, length), tasks))
    matrices = regularized(matrices, options.ridge)
    rule = quadrature(diagonal(matrices).T, options.divergence)
    fits = map_over(lambda matrix: regressions(matrix[None], rule.shifts, pool.outputs), matrices)
    fits = fits.take((slice(None), 0))
    one_way = map_over(
        lambda task: directed(fits.take(task[None]), fits, rule), xp.arange(len(matrices))
    )
    return nan_unless(valid, (one_way + one_way.T) / 2)
