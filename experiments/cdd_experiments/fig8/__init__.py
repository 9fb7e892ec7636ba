"""Fig. 8: autoencoders whose codes should follow a prior (A.5)."""

from pathlib import Path
from typing import TYPE_CHECKING

from cdd_experiments.fig8.figures import plot
from cdd_experiments.fig8.running import Config, cells, run
from cdd_experiments.fig8.summary import report

if TYPE_CHECKING:
    from cdd_experiments.autoencoder.networks import Autoencoder

TITLE = "Fig. 8: the divergence as a loss"

__all__ = ["TITLE", "Config", "cells", "load", "plot", "report", "run"]


def load(folder: str | Path) -> "Autoencoder":
    """Returns the trained model in a folder such as RUN/checkpoints/prior_loss-ring.

    It has `encode(images)` and `decode(codes)`.
    """
    from cdd_experiments.autoencoder import checkpoints

    return checkpoints.load(folder)
