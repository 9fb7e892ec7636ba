"""Greedy feature selection (section 5.3)."""

import dataclasses
import functools
from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from cdd_jax._arrays.cholesky import RIDGE, positive_scales
from cdd_jax._arrays.moments import standardized
from cdd_jax._arrays.numerics import einsum, epsilon
from cdd_jax._inputs.options import (
    Divergence,
    Matrix,
    Options,
    Scalar,
    Target,
    check_count,
    check_key,
    checked_options,
)
from cdd_jax._inputs.tables import Pool, Table, conditional_pool
from cdd_jax._paper.divergences import rows_and_width
from cdd_jax._paper.fast.feature_maps import Features, features_of
from cdd_jax._paper.fast.quadrature import integration_rule, node_count
from cdd_jax._paper.matrices import cross_block
from cdd_jax._selection.stepwise import Factor, Side

MAX_CANDIDATES = 1_000_000
_MAX_STATE_BYTES = 4e9
# The whole matrix costs about as much as one column in this many, taken singly.
_COLUMNS_PER_PASS = 32
_MAX_WHOLE_MATRIX = 4096
# In machine epsilons of a column's variance: a linear fit that leaves less is lost to rounding.
_REDUNDANT = 1000


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Selection:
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
    if key is not None:
        check_key(key)
    pool = conditional_pool({"x": x}, {"y": y}, target, options.invariance, MAX_CANDIDATES)
    candidates, dtype = pool.rows.shape[1] - pool.targets, pool.rows.dtype
    if k > candidates:
        raise ValueError(f"k is {k}, but x has {candidates} columns; choose at most {candidates}.")
    nodes = node_count(dtype) if divergence == "von_neumann" else 1
    size = nodes * candidates * (k + pool.targets * (2 if key is None else 8)) * dtype.itemsize
    if size > _MAX_STATE_BYTES:
        raise ValueError(
            f"choosing k = {k} of {candidates} columns would hold {size / 1e9:.1f} GB, and the "
            f"limit is {_MAX_STATE_BYTES / 1e9:g} GB; lower k, or pass divergence='logdet'."
        )
    return _select(key, pool, options, int(k), options.standardize and target == "continuous")


class _Search(NamedTuple):
    """`factor` and `sides` have a first axis over the shifts of the diagonal."""

    factor: Factor
    sides: list[Side]
    linear: Factor
    taken: Array


@functools.partial(jax.jit, static_argnames=("k", "orient"))
def _select(key: Array | None, pool: Pool, options: Options, k: int, orient: bool) -> Selection:
    rows, width = rows_and_width(jnp.asarray(pool.rows), pool.columns, options)
    count = rows.shape[1] - pool.targets
    if orient:
        rows = _oriented(rows, count)
    features = features_of(rows, width)
    x, y = features.columns(slice(count)), features.columns(slice(count, None))
    own = cross_block(x, y)
    pairs: list[tuple[Array, Array | None]] = [(own, None)]
    if key is not None:
        # Shuffling y gives the same matrix as shuffling x, for less.
        shuffled = cross_block(x, _shuffled(key, y))
        pairs = [(own, shuffled), (shuffled, own)]
    variances = cross_block(features, features, "i")

    floors = RIDGE * epsilon(rows) * positive_scales(variances)
    ridges = floors
    if options.ridge is not None:
        asked = jnp.asarray(options.ridge, rows.dtype)
        ridges = jnp.maximum(floors, jnp.where(asked >= 0, asked, jnp.nan))
    shifts, weights = integration_rule(variances + ridges, options.divergence)
    outputs = cross_block(y, y)

    def start(shift: Array) -> tuple[Factor, list[Side]]:
        added = ridges + shift
        sides = [Side.empty(outputs + jnp.diag(added[count:]), *pair) for pair in pairs]
        return Factor.empty(k, (variances + added)[:count], added[:count]), sides

    units = rows[:, :count] if options.standardize else standardized(rows[:, :count])
    varies = jnp.any(units != 0, axis=0)
    exact = jnp.full(count, _REDUNDANT * epsilon(rows), rows.dtype)
    linear = Factor.empty(k, jnp.where(varies, 1, exact), exact)
    column_of = _column_reader(x, k)

    def choose(search: _Search, step: Array) -> tuple[_Search, tuple[Array, Array]]:
        before = search.factor.variances
        gains = sum(jax.vmap(Side.gains)(side, before) for side in search.sides)
        standing = jnp.where(search.taken, -1, varies * (1 + (search.linear.variances > exact)))
        gains = jnp.nan_to_num(einsum("s,sp->p", weights, gains))
        pick = jnp.argmax(jnp.where(standing == standing.max(), gains, -jnp.inf))

        factor = jax.vmap(Factor.extended, (0, None, None, None))(
            search.factor, step, pick, column_of(pick)
        )
        sides = [
            jax.vmap(Side.extended, (0, None, 0, 0))(
                side, pick, before[:, pick], factor.rows[:, step]
            )
            for side in search.sides
        ]
        correlations = einsum("n,np->p", units[:, pick], units) / len(units)
        linear = search.linear.extended(step, pick, correlations)
        score = einsum("s,tsqq->", weights, jnp.stack([side.moments for side in sides]))
        return _Search(factor, sides, linear, search.taken.at[pick].set(True)), (pick, score)

    search = _Search(*jax.vmap(start)(shifts), linear, jnp.zeros(count, bool))
    indices, scores = lax.scan(choose, search, jnp.arange(k))[1]
    return Selection(indices, jnp.where(jnp.isfinite(variances).all(), scores, jnp.nan))


def _oriented(rows: Array, count: int) -> Array:
    """Negates each standardised candidate whose strongest correlation with y is negative."""
    correlations = einsum("ni,nq->iq", rows, rows[:, count:])
    falls = correlations.max(axis=1) < -correlations.min(axis=1)
    return jnp.where(falls.at[count:].set(False)[None], -rows, rows)


def _shuffled(key: Array, features: Features) -> Features:
    return dataclasses.replace(features, offsets=jax.random.permutation(key, features.offsets))


def _column_reader(x: Features, k: int) -> Callable[[Array], Array]:
    """Returns a function that gives one column of the matrix, which is formed only if small."""
    if x.offsets.shape[1] <= min(_COLUMNS_PER_PASS * k, _MAX_WHOLE_MATRIX):
        whole = cross_block(x, x)
        return lambda pick: whole[pick]
    return lambda pick: cross_block(x, x.columns(pick[None]))[:, 0]
