"""How often `DriftDetector` alarms on stationary streams, and which changes it finds."""

from cdd_experiments.studies.alarms.figure import plot
from cdd_experiments.studies.alarms.simulation import Config, cells, run
from cdd_experiments.studies.alarms.summary import report

TITLE = "Drift alarms: false ones, and kinds of change"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
