"""Speed, memory and accuracy of direct and jitted calls, beside other packages and Eq. 9."""

from cdd_experiments.studies.benchmark.config import Config, cells
from cdd_experiments.studies.benchmark.figure import plot
from cdd_experiments.studies.benchmark.studies import report, run

TITLE = "Speed and memory"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
