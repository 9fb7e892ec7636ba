"""The probes' values, by row or by bin, and their sums over contrasts.

Subscripts: b a contrast, q a column of y, m a function of x, k and l probes, n a row, u a bin.
"""

from typing import NamedTuple

from jax import Array

from cdd_jax._arrays.algebra import einsum
from cdd_jax._arrays.blocked import stacked
from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.passes import summed


class Factors(NamedTuple):
    """The functions whose products are the probes.

    Attributes:
        overall: (k, n) the probes of mean, spread, shape and trend.
        scores: (q, n) these multiply the (m, n) `functions` and the features in `smooth`.
        squares: (q, n) the squared normal scores, which multiply the first `simple` functions: each
            column and its square. Classes have none.
    """

    overall: Array
    scores: Array
    functions: Array
    smooth: Array
    squares: Array
    simple: int

    def overall_sums(self, contrasts: Array) -> Array:
        return einsum("bn,kn->bk", contrasts, self.overall)

    def sums(self, contrasts: Array, output: Index) -> Array:
        """Returns the (b, l) sums of `products` over (b, n) contrasts, without forming them."""

        def on_block(contrasts: Array, functions: Array, smooth: Array, *own: Array) -> Array:
            of_mean, *of_spread = (contrasts * response[None] for response in own)
            pairs = [(of_mean, smooth), *((c, functions[: self.simple]) for c in of_spread)]
            return xp.hstack([einsum("bn,mn->bm", *p) for p in [*pairs, (of_mean, functions)]])

        own = [part[output] for part in (self.scores, self.squares) if len(part)]
        return summed(on_block, contrasts, self.functions, self.smooth, *own)

    def products(self, output: Index) -> Array:
        """Returns one column of y's (l, n) probes: of the kernel, the spread and the functions."""
        score = self.scores[output][None]
        spread = [self.squares[output][None] * self.functions[: self.simple]] if self.simple else []
        return stacked([score * self.smooth, *spread, score * self.functions])


class Terms(NamedTuple):
    """Stands in for `Factors`, with sums over bins in place of rows.

    Attributes:
        overall: (k, 1 + u) as from `Flips.terms`, like the (q, l, 1 + u) `products`.
    """

    overall: Array
    products: Array

    def overall_sums(self, multipliers: Array) -> Array:
        return einsum("bu,ku->bk", multipliers, self.overall)

    def sums(self, multipliers: Array, output: Index) -> Array:
        return einsum("bu,lu->bl", multipliers, self.products[output])
