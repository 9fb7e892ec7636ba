"""Greedy feature selection (section 5.3)."""

from cdd_jax._selection.greedy import Selection

# Pickled results may name it here.
__all__ = ["Selection"]
