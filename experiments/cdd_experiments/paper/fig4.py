"""Fig. 4: feature selection on breast and waveform (section 5.3)."""

from matplotlib.figure import Figure

from cdd_experiments.experiment import Section, Stored
from cdd_experiments.paper.selection import claims, summary
from cdd_experiments.paper.selection.config import Config
from cdd_experiments.paper.selection.figure import accuracy_figure
from cdd_experiments.paper.selection.running import cells, run

TITLE = "Fig. 4: feature selection"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]


def plot(stored: Stored) -> dict[str, Figure]:
    return {"fig4": accuracy_figure(stored)}


def report(stored: Stored) -> Section:
    found = [
        *claims.paper_claim(
            stored,
            "The divergences are always comparable to mutual information",
            claims.comparable,
            "Each variant's mean accuracy, less that of MIFS, FOU and MIM together. None may be "
            "over a point behind.",
        ),
        *claims.paper_claim(
            stored,
            "von Neumann performs best on both data sets",
            claims.von_neumann_is_best,
            "The best average rank among the paper's methods.",
        ),
        *claims.correntropy_claim(stored),
    ]
    captions = {"fig4": summary.CAPTION}
    return Section(found, summary.text(stored), finding=summary.finding(stored), captions=captions)
