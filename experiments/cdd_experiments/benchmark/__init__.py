"""Speed and memory of the tests, beside Eq. 9 as written and causal-learn."""

from cdd_experiments.benchmark.measurements import Config, cells, run
from cdd_experiments.benchmark.summary import plot, report

TITLE = "Speed and memory"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
