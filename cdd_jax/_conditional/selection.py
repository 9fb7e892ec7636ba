"""The choice of the functions of x that explain y, and which sample a row is from.

One basis serves both models. A function of x biases the test only if it matters to both and neither
found it, and then by the product of two small errors.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays import progress
from cdd_jax._arrays.blocked import stacked
from cdd_jax._arrays.control import Index, as_index, cond, fori_loop, padded
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import held
from cdd_jax._conditional import steps
from cdd_jax._conditional.basis import (
    ENTRY_THRESHOLD,
    ROWS_PER_FUNCTION,
    Basis,
    Candidates,
    extended,
)
from cdd_jax._conditional.columns import Columns
from cdd_jax._conditional.dictionary import (
    LINEAR,
    Dictionary,
    adapted_count,
    adapted_functions,
    dictionary,
)
from cdd_jax._conditional.gram_search import extended_in_one_pass
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.rows import Rows
from cdd_jax._conditional.scores import is_inflated, robust_fit, stabilised

_MAX_FUNCTIONS = 640
# Each stage selects from the fixed dictionary if it is even, and otherwise from adapted functions.
_STAGES = 4
# Many rows give a close fit to adapt to without a first round of adapted functions.
_STAGES_FOR_MANY = 0, 2, 3
# Only the first few responses suggest functions of their own, which bounds the cost of a wide y.
_ADAPTED_RESPONSES = 12
# A squared t statistic passes u by chance with probability about exp(-u / 2) / 5. So the threshold
# 2 log(this * candidates / rows) admits one needless function for about 250 rows.
_ROWS_PER_CANDIDATE = 50


class Selection(NamedTuple):
    """A basis, the fixed dictionary that it was chosen from, and (q, n) y on the scale it suits.

    Attributes:
        inflated: as from `is_inflated`.
    """

    candidates: Dictionary
    basis: Basis
    y: Array
    inflated: Array


class _Outputs(NamedTuple):
    """What one stage hands to the next, each as (q, n) values.

    Attributes:
        y: on the scale that it suits, once that has been chosen.
        working: the same, with large residuals drawn in.
        sizes: the sizes of its residuals. There are none unless the spread is to be explained.
    """

    y: Array
    working: Array
    sizes: Array


def selected(
    columns: Columns,
    labels: Array,
    rows: Rows,
    groups: Groups | None,
    *,
    spread: bool,
    trend: Array | None = None,
) -> Selection:
    """Returns functions of x that explain (s, n) standardised labels, and y.

    Each round selects first from the fixed dictionary, and then from functions adapted to the fit.

    Args:
        spread: whether the basis should explain the spread of y as well as its centre.
        trend: (n,) a rough fit to y, to be given if the change in its mean will be estimated. The
            selection then keeps to least squares on y as it is, and allows for a change of offset
            and of scale. Otherwise it favours functions that happen to resemble the change, and
            they absorb a part of it. It also takes every column that there is room for.
    """
    progress.reached(steps.CHOOSING)
    z, ranks, y = columns
    fixed = dictionary(z, ranks, xp.vstack([labels, y]), rows)
    capacity, own = _capacity(rows.count, len(z)), slice(len(labels), len(labels) + len(y))
    worth = rows.count
    if groups is not None:
        # Where x is alike within groups, the rows are worth fewer.
        effects = groups.design_effects(xp.vstack([labels, y]), z).mean(axis=1).max()
        worth = as_index((rows.count / effects).astype(xp.int32))
    offered = fixed.for_basis(_capacity(worth, len(z)))
    if trend is not None:
        every = xp.asarray(fixed.families == LINEAR) & fits_every_column(rows.count, len(z))
        offered = offered._replace(required=offered.required | every)
    # The last label comes first among the responses that suggest functions.
    leading = slice(len(labels) - 1, len(labels) - 1 + _ADAPTED_RESPONSES)
    sizes = xp.zeros_like(y if spread else y[:0])
    suggesting = min(1 + len(y) + len(sizes), _ADAPTED_RESPONSES)
    length = max(len(offered.functions), adapted_count(len(z), suggesting))
    chances = _ROWS_PER_CANDIDATE * length * len(labels) / xp.asarray(worth, y.dtype)
    threshold = xp.maximum(2 * xp.log(chances), ENTRY_THRESHOLD)

    inflated, second_stage = is_inflated(y, rows), _STAGES_FOR_MANY[1] if rows.are_many else 1

    def offer(stage: Index, basis: Basis, outputs: _Outputs) -> tuple[Candidates, Array, _Outputs]:
        """Returns a stage's candidates, and the (t, n) responses that choose among them."""
        y, working, sizes = outputs

        def rescaled() -> Array:
            return stabilised(basis, y, inflated, labels, rows, groups)

        if spread and trend is None:
            y = cond(stage == second_stage, rescaled, lambda: y)
            refits = stage == second_stage if rows.are_many else stage > 0
            working = cond(refits, lambda: _drawn_in(basis, y, inflated, rows), lambda: working)
        responses = stacked([rows.in_blocks(labels), working, sizes])
        residuals = held(basis.residuals(responses))

        def fixed_stage() -> tuple[Candidates, Array]:
            def scatter() -> Array:
                scores = rows.in_blocks(rows.normal_scores(residuals[own]))
                return held(rows.standardized(abs(scores)))

            # Residuals mean nothing until a first round has fitted the mean.
            return filled(offered), cond(stage > 0, scatter, lambda: sizes) if spread else sizes

        def adapted_stage() -> tuple[Candidates, Array]:
            functions = adapted_functions(fixed, responses[leading], residuals[leading], rows)
            nothing = xp.zeros((len(functions), offered.members.shape[1]), bool)
            return filled(Candidates(functions, nothing, nothing[:, 0])), sizes

        candidates, sizes = cond(stage % 2 == 0, fixed_stage, adapted_stage)
        changes = labels[:0] if trend is None else rows.in_blocks(labels) * trend[None]
        given = stacked([rows.in_blocks(residuals[: own.start]), changes, residuals[own], sizes])
        return candidates, given, _Outputs(y, working, sizes)

    def filled(candidates: Candidates) -> Candidates:
        return candidates if rows.are_many else Candidates(*(padded(p, length) for p in candidates))

    # Every stage shares one loop, so that forward selection is compiled once.
    def select(stage: Index, state: tuple[Basis, _Outputs]) -> tuple[Basis, _Outputs]:
        candidates, responses, outputs = offer(stage, *state)
        return extended(state[0], candidates, responses, *rules)[0], outputs

    rules = rows, capacity, 0 if trend is None else 2 * len(labels), threshold, groups
    room = max(int(_capacity(rows.length, len(z))), 1)
    basis, outputs = Basis.constant(room, xp.ones_like(y[0]), rows), _Outputs(y, y, sizes)
    if not rows.are_many:
        basis, outputs = fori_loop(_STAGES, select, (basis, outputs))
        return Selection(fixed, basis, outputs.y, inflated)
    gram = None
    for stage in _STAGES_FOR_MANY:
        candidates, responses, outputs = offer(stage, basis, outputs)
        known = None if stage % 2 else gram
        basis, gram = extended_in_one_pass(basis, candidates, responses, *rules, room, known)
        del responses
    return Selection(fixed, basis, outputs.y, inflated)


def _drawn_in(basis: Basis, y: Array, inflated: Array, rows: Rows) -> Array:
    """Returns Huber's pseudo-observations, on which least squares is robust regression."""
    fit = robust_fit(basis, basis.residuals(y), inflated, rows)
    return y - fit.residuals + fit.scores


def fits_every_column(rows: Index, inputs: int) -> Array | bool:
    """Returns whether a basis has room for every column, and a fifth as many other functions."""
    return 6 * inputs <= 5 * _capacity(rows, inputs)


def _capacity(rows: Index, inputs: int) -> Index:
    """The most functions that a basis may hold, which grows slowly with the rows and columns."""
    limits = rows // ROWS_PER_FUNCTION, 80 + 5 * inputs + rows // 100, _MAX_FUNCTIONS
    return min(limits) if isinstance(rows, int) else xp.asarray(limits).min()
