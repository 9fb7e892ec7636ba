"""Table 2: concept drift on real streams (section 5.2)."""

from cdd_experiments.paper.table2.config import Config
from cdd_experiments.paper.table2.figure import plot
from cdd_experiments.paper.table2.running import cells, run
from cdd_experiments.paper.table2.summary import report

TITLE = "Table 2: concept drift"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
