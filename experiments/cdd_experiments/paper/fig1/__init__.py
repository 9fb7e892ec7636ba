"""Fig. 1: the power of Algorithm 1 against the kernel width (section 4.1)."""

from cdd_experiments.paper.fig1.claims import report
from cdd_experiments.paper.fig1.figure import plot
from cdd_experiments.paper.fig1.simulation import Config, cells, run

TITLE = "Fig. 1: power against the kernel width"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
