"""The public names for writing an experiment of your own; docs/extending.md shows their use."""

from cdd_experiments.experiment import Cell, Output, Settings, Stored, UsageError

__all__ = ["Cell", "Output", "Settings", "Stored", "UsageError"]
