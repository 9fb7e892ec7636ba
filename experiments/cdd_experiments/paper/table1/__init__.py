"""Table 1: the power of Algorithm 1 between four regression models (section 4.1)."""

from cdd_experiments.paper.table1.figure import plot
from cdd_experiments.paper.table1.simulation import Config, cells, run
from cdd_experiments.paper.table1.tables import report

TITLE = "Table 1: power between four regression models"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
