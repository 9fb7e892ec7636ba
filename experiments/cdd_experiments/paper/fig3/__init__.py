"""Fig. 3: does a task graph from the divergence improve CCMTL? (section 5.1)"""

from cdd_experiments.paper.fig3.config import Config
from cdd_experiments.paper.fig3.figure import plot
from cdd_experiments.paper.fig3.fitting import cells, run
from cdd_experiments.paper.fig3.summary import report

TITLE = "Fig. 3: multitask learning on the Parkinson's data"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
