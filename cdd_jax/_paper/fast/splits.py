"""Random splits of the pooled rows, as masks that mark one of the two groups."""

import math

from jax import Array

from cdd_jax._arrays.batches import even_size
from cdd_jax._arrays.control import Index, scan
from cdd_jax._arrays.namespace import xp
from cdd_jax._arrays.random import fold_in, uniform

# Selection sampling counts rows in float32.
MAX_ROWS = 2**24
_ROWS_PER_CHUNK = 256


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
    # The stored results were drawn with both folds. At one shape, XLA compiles them once.
    keys = fold_in(fold_in(xp.broadcast_to(key[:, None], (2, len(splits))), splits), 0 * splits)
    masks = _selection_sample(keys, len(order), marked, count)
    return xp.where(splits[None] == 0, order[:, None] < marked, masks)


def _selection_sample(keys: Array, length: int, marked: Index, count: Index) -> Array:
    """Takes each row with probability (rows still needed) / (rows left), which needs no sort.

    This is Algorithm S of Knuth, The Art of Computer Programming, volume 2, section 3.4.2.
    """
    chunk = even_size(length, _ROWS_PER_CHUNK)

    def select(needed: Array, threshold: Array) -> tuple[Array, Array]:
        taken = threshold < needed
        return needed - taken, taken

    def select_chunk(needed: Array, rows: Array) -> tuple[Array, Array]:
        left = xp.maximum(count - rows, 1).astype(xp.float32)
        return scan(select, needed, left * uniform(keys[:, None], rows))

    chunks = xp.arange(math.ceil(length / chunk) * chunk, dtype=xp.int32).reshape(-1, chunk, 1)
    _, masks = scan(select_chunk, xp.full(keys.shape[1], marked, xp.float32), chunks)
    return masks.reshape(-1, keys.shape[1])[:length]
