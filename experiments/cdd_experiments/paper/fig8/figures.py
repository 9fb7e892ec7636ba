"""The codes, the samples and the training curves, from the first seed."""

import math
from collections.abc import Iterator

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from cdd_experiments.datasets import priors
from cdd_experiments.experiment import Stored
from cdd_experiments.paper.fig8.running import GRID, Objective
from cdd_experiments.reporting.presentation import COLOURS, COLUMN, in_a_column

_DIGIT_COLOURS = matplotlib.style.library["petroff10"]["axes.prop_cycle"].by_key()["color"]
_CONTOUR_SHARES = [0.99, 0.9, 0.5]
_LINES = {"gaussian": "-", "laplace": "--", "ring": ":"}


def plot(stored: Stored) -> dict[str, Figure]:
    return {"codes": _codes(stored), "samples": _samples(stored), "training": _curves(stored)}


def _panels(stored: Stored, figure: Figure) -> Iterator[tuple[Axes, Objective, priors.Prior]]:
    """Yields a panel for each model, with the models of one prior side by side."""
    config = stored.config
    models = [
        (objective, prior)
        for prior in config.priors
        for objective in config.objectives
        if prior in config.priors_of(objective.method)
    ]
    across = min(len(models), 3 if in_a_column() else 5)
    down, side = math.ceil(len(models) / across), 1.25 * COLUMN / 3 if in_a_column() else 1.7
    figure.set_size_inches(side * across, (side + 0.3) * down + 0.4)
    for place, (objective, prior) in enumerate(models, 1):
        axes = figure.add_subplot(down, across, place)
        method, *reading = objective.title.rsplit(", ", objective.reading == "mean")
        axes.set_title(f"{method}\n{', '.join([priors.TITLES[prior], *reading])}")
        yield axes, objective, prior


def _codes(stored: Stored) -> Figure:
    figure, colours = Figure(), np.array(_DIGIT_COLOURS)[stored.arrays["labels"]]
    for axes, objective, prior in _panels(stored, figure):
        codes = stored.arrays[objective.array(prior, "codes")]
        axes.scatter(codes[:, 0], codes[:, 1], s=1.5, c=colours, lw=0, rasterized=True)
        _contours(axes, prior)
        reach = max(np.quantile(np.abs(codes), 0.995), 2.2 if prior == "ring" else 4.2)
        axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    keys = [Line2D([], [], marker="o", ls="", color=colour) for colour in _DIGIT_COLOURS]
    figure.legend(
        keys,
        map(str, range(10)),
        title="Digit",
        loc="outside lower center",
        ncols=10,
        columnspacing=0.5,
        handletextpad=0,
    )
    return figure


def _contours(axes: Axes, prior: priors.Prior) -> None:
    grid = np.meshgrid(*[np.linspace(-5, 5, 301)] * 2)
    heights = priors.density(prior, priors.sample(prior, np.random.default_rng(0), 20_000))
    levels = np.quantile(heights, 1 - np.array(_CONTOUR_SHARES))
    density = priors.density(prior, np.stack(grid, axis=-1))
    axes.contour(*grid, density, levels, colors="black", linewidths=0.4)


def _samples(stored: Stored) -> Figure:
    figure = Figure()
    for axes, objective, prior in _panels(stored, figure):
        samples = stored.arrays[objective.array(prior, "samples")]
        side = math.isqrt(samples.shape[1])
        tiles = samples.reshape(GRID, GRID, side, side).swapaxes(1, 2)
        axes.imshow(tiles.reshape(GRID * side, -1), cmap="gray_r", vmin=0, vmax=255)
        axes.set(xticks=[], yticks=[], frame_on=False)
    return figure


def _curves(stored: Stored) -> Figure:
    config = stored.config
    figure = Figure(figsize=(1.2 * COLUMN, 4.4) if in_a_column() else (6.5, 3.2))
    axes = figure.subplots()
    for objective, colour in zip(config.objectives, COLOURS, strict=False):
        for prior in config.priors_of(objective.method):
            errors = stored.arrays[objective.array(prior, "errors")]
            suffix = "" if objective.method == "plain" else f", {priors.TITLES[prior]}"
            label = objective.title + suffix
            axes.plot(1 + np.arange(len(errors)), errors, _LINES[prior], color=colour, label=label)
    axes.set(xlabel="Epoch", ylabel="Training reconstruction error")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if in_a_column():
        figure.legend(loc="outside lower center", ncols=2, fontsize=7)
    else:
        figure.legend(loc="outside right center", fontsize=7)
    return figure
