"""Fig. 6: choosing the pixels that tell faces apart (appendix A.4)."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pydantic import model_validator
from scipy import ndimage, stats

from cdd_experiments.datasets.classification import IMAGES, LOADERS
from cdd_experiments.experiment import Cell, Claim, Output, Section, Stored, verdict
from cdd_experiments.paper.selection import claims, published, running, summary
from cdd_experiments.paper.selection import config as selection
from cdd_experiments.paper.selection.config import RANDOM, SELECTOR, title
from cdd_experiments.paper.selection.figure import accuracy_figure
from cdd_experiments.paper.selection.running import cells
from cdd_experiments.reporting.presentation import COLOURS, PAGE

TITLE = "Fig. 6: pixels of faces"

__all__ = ["TITLE", "Config", "cells", "plot", "report", "run"]

_EXAMPLES = 3
# Chosen pixels lie on edges if their mean percentile of edge strength is this; chance is 50.
_ON_EDGES = 75


class Config(selection.Config):
    @model_validator(mode="after")
    def _one_set_of_images(self) -> Self:
        if len(self.data) > 1 or self.data[0] not in IMAGES:
            raise ValueError(f"data should name just one of {', '.join(IMAGES)}")
        return self


def run(config: Config, cell: Cell) -> Output:
    output = running.run(config, cell)
    images = LOADERS[cell["data"]]()[0].reshape(-1, *IMAGES[cell["data"]])
    edges = np.mean([ndimage.generic_gradient_magnitude(i, ndimage.sobel) for i in images], axis=0)
    examples = cell.without("fold").rng(1).choice(images, _EXAMPLES, replace=False)
    return Output(output.rows, {**output.arrays, "edges": edges, "examples": examples})


def plot(stored: Stored) -> dict[str, Figure]:
    return {"accuracy": accuracy_figure(stored), "pixels": _pixels(stored)}


def report(stored: Stored) -> Section:
    found = [
        *claims.paper_claim(
            stored,
            "vN(C) always has the highest accuracy",
            claims.always_best,
            "Among the paper's methods.",
        ),
        *claims.correntropy_claim(stored),
        *_edge_claim(stored),
    ]
    credit = "\n\nThe faces are by AT&T Laboratories Cambridge."
    return Section(
        found,
        summary.text(stored) + (credit if stored.config.data == ["orl"] else ""),
        finding=summary.finding(stored),
        captions={
            "accuracy": summary.CAPTION,
            "pixels": "The chosen pixels, on three faces and on the mean strength of edges.",
        },
    )


def _shown(config: Config) -> list[str]:
    papers = [f"vn_correntropy/{reading}" for reading in published.readings(config)]
    return papers + [method for method in (SELECTOR, RANDOM) if method in config.methods]


def _chosen(stored: Stored, method: str, fold: int) -> np.ndarray:
    return stored.arrays[f"{stored.config.data[0]} {fold}"][stored.config.methods.index(method)]


def _pixels(stored: Stored) -> Figure:
    config, edges = stored.config, stored.arrays["edges"]
    methods = [m for m in _shown(config) if m != RANDOM] or config.methods[:1]
    figure = Figure(figsize=(PAGE, 0.4 + 1.9 * len(methods)))
    panels = figure.subplots(len(methods), _EXAMPLES + 1, squeeze=False)
    for method, row in zip(methods, panels, strict=True):
        down, across = np.unravel_index(_chosen(stored, method, 0), edges.shape)
        for axes, image in zip(row, [*stored.arrays["examples"], edges], strict=True):
            axes.imshow(image, cmap="gray")
            axes.plot(across, down, ".", color=COLOURS[1], markersize=3)
            axes.set(xticks=[], yticks=[], frame_on=False)
        row[0].set_ylabel(title(method), fontsize=8)
    panels[0, 0].set_title(f"The first fold's {max(config.counts)} pixels")
    panels[0, -1].set_title("Mean edge strength")
    return figure


def _edge_claim(stored: Stored) -> Iterator[Claim]:
    config, edges = stored.config, stored.arrays["edges"].ravel()
    if not published.readings(config):
        return
    percentiles = 100 * (stats.rankdata(edges) - 0.5) / len(edges)
    means = pd.DataFrame(
        {method: percentiles[_chosen(stored, method, fold)].mean() for method in _shown(config)}
        for fold in range(config.folds)
    )
    papers = means.filter(like="vn_correntropy")
    in_part = (papers.min() > 50).any()
    yield Claim(
        "The chosen pixels always lie on edges",
        "; ".join(
            f"{title(method)} {own.mean():.1f} ({own.min():.1f} to {own.max():.1f})"
            for method, own in means.items()
        ),
        verdict(papers.iloc[:, 0].mean() >= _ON_EDGES, in_part),
        "The chosen pixels' mean percentile of edge strength, which is the Sobel gradient averaged "
        f"over images, with its range over folds. Chance is 50. We ask vN(C) for {_ON_EDGES}; "
        "over 50 in every fold of some reading counts in part.",
    )
