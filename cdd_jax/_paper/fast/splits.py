"""Random splits of the pooled rows, as masks that mark one of the two groups."""

from jax import Array

from cdd_jax._arrays.control import Index
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.random import subsets


def split_masks(key: Array, splits: Array, order: Array, marked: Index, count: Index) -> Array:
    """Returns (n, b) masks of numbered splits, each of which marks some of the first `count` rows.

    The given split is split 0, so that it meets the same rounding errors as the others. Where
    those dominate the statistic, the level depends on this.

    Args:
        key: the test's key. Each split's mask depends on this and on its number only.
        splits: (b,) the numbers.
        order: (n,) where each row stood before the rows were shuffled.
        marked: how many rows to mark. In the given split, they are those that stood first.
        count: how many rows there are. Any others are padding.
    """
    masks = subsets(key, splits, len(order), count, marked)
    return xp.where(splits[None] == 0, order[:, None] < marked, masks)
