"""Did p(y|x) change between the user's own two tables?"""

from cdd_experiments.compare.config import Config
from cdd_experiments.compare.figure import plot
from cdd_experiments.compare.running import cells, read, run
from cdd_experiments.compare.verdict import report

TITLE = "Did the target change, given the other columns?"

__all__ = ["TITLE", "Config", "cells", "plot", "read", "report", "run"]
