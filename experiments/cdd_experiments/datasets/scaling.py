"""Pooled standardisation, for baselines that do none of their own."""

from collections.abc import Sequence

import numpy as np


def same_scale(samples: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Returns the samples with each pooled column at mean 0 and s.d. 1."""
    pooled = np.concatenate(samples)
    return [(sample - pooled.mean(axis=0)) / pooled.std(axis=0) for sample in samples]
