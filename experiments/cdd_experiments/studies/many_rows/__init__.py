"""The level of `conditional_test` on so many rows that a small error of fit could look real."""

from cdd_experiments.studies.many_rows.simulation import Config, cells, run
from cdd_experiments.studies.many_rows.summary import plot, report

TITLE = "Many rows: false alarms on curved laws"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
