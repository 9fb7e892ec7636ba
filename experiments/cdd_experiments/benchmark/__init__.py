"""Speed and memory of `permutation_test`, beside Eq. 9 as written."""

from cdd_experiments.benchmark.measurements import Config, cells, run
from cdd_experiments.benchmark.summary import plot, report

TITLE = "Speed and memory"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
