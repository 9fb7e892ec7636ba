"""The real data sets, and generated data."""
