"""Fig. 8: autoencoders whose codes should follow a prior (A.5)."""

from cdd_experiments.paper.fig8.figures import plot
from cdd_experiments.paper.fig8.running import Config, cells, run
from cdd_experiments.paper.fig8.summary import report

TITLE = "Fig. 8: the divergence as a loss"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
