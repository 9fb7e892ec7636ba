"""Fig. 7: the framework of a generative autoencoder (A.5). It is a diagram, and claims nothing."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon

from cdd_experiments.datasets import images, priors
from cdd_experiments.experiment import Cell, Count, Labels, Output, Section, Settings, Stored
from cdd_experiments.reporting.presentation import COLOURS

TITLE = "Fig. 7: the generative autoencoder"
Point = tuple[float, float]


class Config(Settings):
    pixels: Count
    hidden: Count
    prior: priors.Prior


def cells(config: Config) -> list[Labels]:
    return [{"prior": config.prior}]


def run(config: Config, cell: Cell) -> Output:
    """The digit and the two clouds are illustrations."""
    arrays = {
        "digit": images.load("digits").training.pixels[0].reshape(8, 8),
        "prior": priors.sample(config.prior, cell.rng(), 300),
        "codes": priors.sample(config.prior, cell.rng(1), 300) @ [[1.1, 0.3], [0, 0.7]],
    }
    return Output([{"pixels": config.pixels, "hidden": config.hidden}], arrays)


def plot(stored: Stored) -> dict[str, Figure]:
    config, figure = stored.config, Figure(figsize=(4.9, 2.7))
    axes = figure.subplots()
    sizes = [config.pixels, config.hidden, config.hidden, 2]
    for x, label in (0, "Input x"), (10, "D(E(x))"):
        extent = x - 0.55, x + 0.55, -0.55, 0.55
        axes.imshow(stored.arrays["digit"], cmap="gray", extent=extent)
        axes.text(x, -0.7, label, ha="center", va="top")
    _funnel(axes, 1.2, 3.8, "Encoder E", sizes)
    _funnel(axes, 8.8, 6.2, "Decoder D", sizes[::-1])
    _cloud(axes, stored.arrays["codes"], (5, 0), COLOURS[0], "Codes q(z)")
    _cloud(axes, stored.arrays["prior"], (1.7, -2.7), COLOURS[1], "Prior p(z)")
    _box(axes, (5, -2.7), "Divergence of q from p:\na discriminator, Eq. 24\nor prior_loss")
    _box(axes, (5, 1.7), "Reconstruction error (Eq. 23)")
    for left in 0.6, 3.85, 5.6, 8.85:
        _arrow(axes, (left, 0), (left + 0.55, 0))
    _arrow(axes, (5, -1.15), (5, -2.05))
    _arrow(axes, (2.3, -2.7), (3.15, -2.7))
    for start, end in (0, 2.8), (10, 7.2):
        _arrow(axes, (start, 0.6), (end, 1.7), "angle,angleA=90,angleB=0,rad=8")
    axes.set(xlim=(-0.7, 10.7), ylim=(-3.9, 2.1), aspect="equal")
    axes.set_axis_off()
    return {"framework": figure}


def report(stored: Stored) -> Section:
    finding = (
        f"Fig. 8 trains this autoencoder, which turns an image of {stored.config.pixels} pixels "
        "into a code of two numbers, while a divergence pulls the codes towards a prior."
    )
    caption = "This is a diagram, and claims nothing. Its digit and its clouds are illustrations."
    return Section([], "", finding=finding, captions={"framework": caption})


def _funnel(axes: Axes, wide: float, narrow: float, name: str, sizes: list[int]) -> None:
    corners = [(wide, -1), (wide, 1), (narrow, 0.5), (narrow, -0.5)]
    axes.add_patch(Polygon(corners, facecolor="0.93", edgecolor="0.3"))
    label = f"{name}\n{'-'.join(map(str, sizes))}"
    axes.text((wide + narrow) / 2, 0, label, ha="center", va="center")


def _cloud(axes: Axes, points: np.ndarray, centre: Point, colour: str, label: str) -> None:
    x, y = (centre + points / 6).T
    axes.scatter(x, y, s=2, color=colour, lw=0)
    axes.text(centre[0], centre[1] - 0.7, label, ha="center", va="top")


def _box(axes: Axes, centre: Point, text: str) -> None:
    frame = {"boxstyle": "round,pad=0.4", "facecolor": "white", "edgecolor": COLOURS[2]}
    axes.text(*centre, text, ha="center", va="center", bbox=frame)


def _arrow(axes: Axes, start: Point, end: Point, path: str = "arc3") -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "connectionstyle": path})
