"""The paper's matrices, divergences and permutation test."""
