"""The rows behind one set of estimates: all of them, or a segment."""

from typing import NamedTuple, Self

from jax import Array

from cdd_jax._arrays.blocked import at_rows, pointwise, stacked
from cdd_jax._arrays.control import Index, as_index, trimmed
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import across, held
from cdd_jax._conditional.effect.fits import Contributions
from cdd_jax._conditional.effect.least_squares import TINY, fitted, orthonormal
from cdd_jax._conditional.effect.modifiers import affordable
from cdd_jax._conditional.groups import Groups
from cdd_jax._conditional.rows import Rows

# However closely a fit follows one row, that row is taken to keep this share of its noise.
_LEAST_KEPT = 0.2


class Subset(NamedTuple):
    """Some rows, fitted once more to the modifiers.

    The fits to all rows need not suit a segment, least of all one that x does not define.

    Attributes:
        part: their contributions, with that fit removed from the contrast, label and residuals.
        counts: (2,) how many of them are in each sample.
        units: (3,) how many rows, or else groups, each sample has, and both together.
        levels: (k, n) the modifiers, orthonormal when weighted by the label's variance.
        kept: (n,) the share of each row's noise that a fit to those leaves.
        inflation: (n,) factors that undo that fit's effect on the squares of the residuals.
    """

    part: Contributions
    rows: Rows
    groups: Groups | None
    counts: Array
    units: Array
    levels: Array
    kept: Array
    inflation: Array

    @classmethod
    def of(
        cls, everything: Contributions, members: Array, total: Index, groups: Groups | None
    ) -> Self:
        """Takes those of the `total` rows that an (n,) mask selects."""
        count = as_index(xp.maximum(members.sum(), 1))
        part, rows = everything, Rows(len(members), count)
        if not rows.are_all_real:
            taken = trimmed(xp.argsort(~members, stable=True), count)
            rows = Rows(len(taken), count)
            part = Contributions(*(rows.masked(at_rows(array, taken)) for array in everything))
            part = part if rows.are_many else held(part)
            groups = None if groups is None else Groups.led_by(groups.leaders[taken], rows)
        counts = xp.stack([xp.sum(members & (everything.second == side)) for side in (0, 1)])
        units = xp.append(counts, count) if groups is None else groups.of_samples(part.second)

        modifiers = affordable(part.modifiers, units.min(), rows)
        levels = orthonormal(modifiers, part.variances)
        weighted, residuals = (
            levels * part.variances[None],
            stacked([rows.in_blocks(part.label), part.residuals]),
        )
        residuals = residuals - fitted(residuals, weighted, levels)
        contrast = part.contrast - fitted(part.contrast[None], levels, weighted)[0]
        kept = kept_share(across(levels * weighted))
        residuals, contrast, kept = held((residuals, contrast, kept))
        part = part._replace(
            contrast=contrast, label=residuals[0], residuals=residuals[1:], modifiers=modifiers
        )
        # The basis holds most of the modifiers, so over all rows this fit takes nothing more.
        inflation = 1 / (rows.in_blocks(kept) + (1 - rows.in_blocks(kept)) * count / total)
        return cls(part, rows, groups, counts, units, levels, kept, inflation)

    @property
    def sides(self) -> Array:
        """(2, n) which rows are in each sample."""
        second = self.rows.in_blocks(self.part.second)
        return stacked([self.rows.masked(1 - second), second])

    @property
    def reweighting(self) -> Array:
        """(n,) factors that restore the weight which both fits take from each row."""
        return self.inflation / kept_share(self.rows.in_blocks(self.part.leverages))

    def independent(self, influences: Array) -> Array:
        """Adds up (t, n) influences within any groups, which leaves terms that are independent.

        A fit follows a group more closely than any one of its rows, and so shrinks its sum. This
        undoes that along the group's contrast (Bell and McCaffrey, Survey Methodology 2002).
        """
        if self.groups is None:
            return influences
        contrast, sums = self.part.contrast[None], self.groups.terms
        squares, along = sums(contrast**2, signed=False)[0], self.levels * contrast
        followed = xp.sum(sums(along) * sums(along * self.part.variances[None]), axis=0)
        leverages = followed / (squares + TINY) + squares / (squares.sum() + TINY)
        return sums(influences) / xp.sqrt(kept_share(leverages))[None]

    def unexplained(self, values: Array) -> Array:
        """Returns what a fit to the modifiers leaves of (t, n) values."""
        return values - fitted(values * self.part.variances[None], self.levels, self.levels)


def kept_share(leverages: Array) -> Array:
    return pointwise(xp.maximum, 1 - leverages, _LEAST_KEPT)
