"""A warning for the plainest change that centred matrices cannot see."""

import numpy as np

from cdd_jax._inputs.pool import Pool
from cdd_jax._inputs.warn import warn_user


def warn_of_constant_offset(pool: Pool) -> None:
    """Warns if a compared column has one value in the first sample, and another in the second."""
    if not isinstance(pool.rows, np.ndarray):
        return
    first, second = np.split(pool.rows[:, -pool.outputs :], pool.sizes[:1])
    hidden = (first[0] != second[0]) & (first == first[0]).all(0) & (second == second[0]).all(0)
    if not hidden.any():
        return
    if pool.outputs < pool.rows.shape[1]:
        warn_user(
            "y has one value throughout y1 and another throughout y2. Eq. 11 centres each sample, "
            "so it cannot see this change; use conditional_test.",
            RuntimeWarning,
        )
    else:
        warn_user(
            f"column {hidden.argmax()} has one value throughout x1 and another throughout x2. The "
            "divergence centres each sample, so it cannot see this change; compare the means.",
            RuntimeWarning,
        )
