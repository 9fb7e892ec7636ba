"""Choosing columns one at a time, each time the one that most raises a divergence."""

import dataclasses
from typing import NamedTuple

import jax
from jax import Array

from cdd_jax._arrays.cholesky import RIDGE_EPSILONS, positive_scales
from cdd_jax._arrays.control import scan, updated
from cdd_jax._arrays.moments import standardized
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.numerics import diagonal, epsilon, nan_unless
from cdd_jax._arrays.printing import Summarised
from cdd_jax._arrays.products import einsum
from cdd_jax._arrays.random import permutation, threefry_key
from cdd_jax._arrays.running import run
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Options,
    Scalar,
    Target,
    check_count,
    checked_options,
    key_words,
)
from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.reading import Table
from cdd_jax._inputs.tables import conditional_pool
from cdd_jax._paper.fast.covariances import cross_block
from cdd_jax._paper.fast.feature_maps import features_of
from cdd_jax._paper.fast.quadrature import node_count, quadrature
from cdd_jax._paper.fast.work import feature_work
from cdd_jax._paper.scaling import explain_nan, scaled
from cdd_jax._selection.columns import Columns, forms_whole_matrix
from cdd_jax._selection.stepwise import Factor, Side

MAX_CANDIDATES = 1_000_000
_MAX_STATE_BYTES = 4e9
# In machine epsilons of a column's variance: a linear fit that leaves less is lost to rounding.
_REDUNDANT_EPSILONS = 1000


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, repr=False)
class Selection(Summarised):
    """The outcome of `select_features`. It is a pytree, and later releases may add fields.

    Attributes:
        indices: (k,) the chosen columns, in the order of their choosing.
        scores: (k,) the divergence after each choice. All are NaN if a traced input is not finite.
    """

    indices: Array
    scores: Array


def select_features(
    x: Table,
    y: Table,
    k: int,
    *,
    divergence: Divergence = "von_neumann",
    matrix: Matrix = "correntropy",
    width: Scalar | None = None,
    standardize: bool = True,
    ridge: Scalar | None = None,
    target: Target = "continuous",
    key: Array | None = None,
) -> Selection:
    """Chooses k columns of x, each time the one that most raises a conditional divergence.

    The divergence (Eq. 11) is between y given the chosen columns, and y given the same columns with
    their rows shuffled. A column that is a linear function of those chosen, to 1% of its s.d. in
    float32, comes after all others, and a constant one last. The defaults are the paper's;
    `cdd_jax.sklearn.DivergenceSelector` has those that chose best on real data.

    Args:
        x: (n, p) candidate columns.
        y: (n,) or (n, q) outputs.
        k: how many to choose, at most p; static under `jit`.
        standardize: as in `conditional_divergence`, like the other options. For a continuous y it
            also negates the columns that fall as y rises, which correntropy would underrate.
        key: a JAX random key for the paper's shuffle. None takes the mean matrix of all shuffles.

    Raises:
        ValueError: for a bad shape, option or concrete value.

    Example:
        >>> import cdd_jax, jax
        >>> x = jax.random.normal(jax.random.key(0), (300, 6))
        >>> print(cdd_jax.select_features(x, x[:, 1] - 2 * x[:, 4], 2).indices)
        [4 1]
    """
    options = checked_options(divergence, matrix, width, standardize, ridge)
    check_count("k", k)
    words = None if key is None else key_words(key)

    def check_size(_rows: int, candidates: int, _outputs: int) -> None:
        if k > candidates:
            raise ValueError(
                f"k is {k}, but x has {candidates} columns; choose at most {candidates}."
            )

    pool = conditional_pool(
        {"x": x},
        {"y": y},
        target,
        options.invariance,
        max_inputs=MAX_CANDIDATES,
        check_size=check_size,
    )
    candidates, dtype = pool.rows.shape[1] - pool.outputs, pool.rows.dtype
    nodes = node_count(dtype, divergence)
    size = nodes * candidates * (k + pool.outputs * (2 if key is None else 8)) * dtype.itemsize
    if size > _MAX_STATE_BYTES:
        raise ValueError(
            f"choosing k = {k} of {candidates} columns would hold {size / 1e9:.1f} GB, and the "
            f"limit is {_MAX_STATE_BYTES / 1e9:g} GB; lower k, or pass divergence='logdet'."
        )
    passes = 3 + (2 if forms_whole_matrix(candidates, k) else k)
    selection = run(
        _select,
        words,
        pool,
        options,
        work=passes * feature_work(*pool.rows.shape) + 10 * k * size,
        k=int(k),
        orient=options.standardize and target == "continuous",
    )
    explain_nan(selection.scores, pool, options)
    return selection


class _Search(NamedTuple):
    """The greedy search, part of the way through.

    Attributes:
        factor: the Cholesky factor of the candidates' matrix, over the chosen columns.
        sides: the terms of the divergence.
        linear: the same factor of their correlations, which shows the redundant candidates.
        taken: (p,) which have been chosen.
        columns: the part of the candidates' matrix that is at hand.
    """

    factor: Factor
    sides: list[Side]
    linear: Factor
    taken: Array
    columns: Columns


def _select(words: Array | None, pool: Pool, options: Options, k: int, orient: bool) -> Selection:
    rows, width, _, valid = scaled(pool.rows, None, pool.columns, options)
    count = rows.shape[1] - pool.outputs
    if orient:
        rows = _oriented(rows, count)
    features = features_of(rows, width)
    x, y = features.columns(slice(count)), features.columns(slice(count, None))
    with_y = cross_block(features, y)
    own, of_y = with_y[:count], (with_y[count:] + with_y[count:].T) / 2
    crosses: list[tuple[Array, Array | None]] = [(own, None)]
    if words is not None:
        # Shuffling y gives the same matrix as shuffling x, for less.
        order = permutation(threefry_key(words), len(rows), len(rows))
        shuffled = cross_block(x, dataclasses.replace(y, offsets=y.offsets[order]))
        crosses = [(own, shuffled), (shuffled, own)]
    of_x, columns = Columns.start(x, k)
    variances = xp.concatenate([of_x, diagonal(of_y)])

    ridges = RIDGE_EPSILONS * epsilon(rows) * positive_scales(variances)
    if options.ridge is not None:
        ridges = xp.maximum(ridges, xp.asarray(options.ridge, rows.dtype))
    rule = quadrature((variances + ridges)[:, None], options.divergence)
    added = ridges[None] + rule.shifts[:, None]
    shifted_y = of_y[None] + added[:, count:, None] * xp.eye(pool.outputs, dtype=rows.dtype)[None]

    standard = rows[:, :count] if options.standardize else standardized(rows[:, :count])[0]
    varies = xp.any(standard != 0, axis=0)
    redundant = xp.full((1, count), _REDUNDANT_EPSILONS * epsilon(rows), rows.dtype)

    def choose(search: _Search, step: Array) -> tuple[_Search, tuple[Array, Array]]:
        before = search.factor.variances
        gains = xp.stack([side.gains(before) for side in search.sides]).sum(axis=0)
        gains = einsum("s,sp->p", rule.weights, gains)
        gains = xp.where(gains > -xp.inf, gains, 0)
        # New columns come before redundant ones, and those before constants.
        is_new = (search.linear.variances > redundant)[0]
        standing = xp.where(search.taken, -1, varies * (1 + is_new))
        gains = xp.where(standing == standing.max(), gains, -xp.inf)
        pick = gains.argmax()

        columns = search.columns.holding(pick, x, gains)
        factor = search.factor.extended(step, pick, columns.of(pick))
        sides = [
            side.extended(pick, before[:, pick], factor.rows[:, step]) for side in search.sides
        ]
        correlations = einsum("n,np->p", standard[:, pick], standard) / len(standard)
        linear = search.linear.extended(step, pick, correlations)
        traces = xp.hstack([diagonal(side.moments) for side in sides])
        score = xp.sum(rule.weights[:, None] * traces)
        taken = updated(search.taken, pick, True)
        return _Search(factor, sides, linear, taken, columns), (pick, score)

    start = _Search(
        Factor.empty(k, of_x[None] + added[:, :count], added[:, :count]),
        [Side.empty(shifted_y, *cross) for cross in crosses],
        Factor.empty(k, xp.where(varies[None], 1, redundant), redundant),
        xp.zeros(count, bool),
        columns,
    )
    indices, scores = scan(choose, start, xp.arange(k))[1]
    return Selection(indices, nan_unless(valid, scores))


def _oriented(rows: Array, count: int) -> Array:
    """Negates each standardised candidate whose strongest correlation with y is negative."""
    correlations = einsum("ni,nq->iq", rows, rows[:, count:])
    falls = correlations.max(axis=1) < -correlations.min(axis=1)
    return xp.where((falls & (xp.arange(len(falls)) < count))[None], -rows, rows)
