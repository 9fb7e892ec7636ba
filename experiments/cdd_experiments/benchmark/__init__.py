"""Speed and memory, beside Eq. 9 as written, causal-learn and PERM."""

from cdd_experiments.benchmark.config import Config, cells
from cdd_experiments.benchmark.figure import plot
from cdd_experiments.benchmark.measurements import run
from cdd_experiments.benchmark.summary import report

TITLE = "Speed and memory"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
