"""`DriftDetector` on small changes, on inputs that move, and on time series."""

from cdd_experiments.studies.monitoring.config import Config
from cdd_experiments.studies.monitoring.figures import plot
from cdd_experiments.studies.monitoring.simulation import cells, run
from cdd_experiments.studies.monitoring.summary import report

TITLE = "Monitoring: small changes, moving inputs and time series"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]
