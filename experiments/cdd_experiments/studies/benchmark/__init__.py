"""Speed, memory and accuracy of direct and jitted calls, beside Eq. 9 and other packages."""

from cdd_experiments.studies.benchmark.config import Config, cells
from cdd_experiments.studies.benchmark.figure import plot
from cdd_experiments.studies.benchmark.studies import report, run

TITLE = "Speed and memory"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
