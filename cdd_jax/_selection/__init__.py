"""Greedy feature selection (section 5.3)."""
