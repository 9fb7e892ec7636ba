"""Speed, memory and accuracy, beside Eq. 9 as written, other packages and the machine's limit."""

from cdd_experiments.studies.benchmark.config import Config, cells
from cdd_experiments.studies.benchmark.figure import plot
from cdd_experiments.studies.benchmark.studies import report, run

TITLE = "Speed and memory"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
