"""Fig. 5: the marginal test against MMD (appendix A.2)."""

from cdd_experiments.paper.fig5.claims import report
from cdd_experiments.paper.fig5.figure import plot
from cdd_experiments.paper.fig5.simulation import Config, cells, run

TITLE = "Fig. 5: the marginal test against MMD"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
