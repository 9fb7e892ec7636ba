"""Table 1 as a picture: our power against the printed one, entry by entry."""

from matplotlib.figure import Figure

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import TITLES
from cdd_experiments.paper.table1.tables import power
from cdd_experiments.reporting.presentation import PAGE

_PAPER = "paper (for conditional_test, its best method)"


def plot(stored: Stored) -> dict[str, Figure]:
    config, rates = stored.config, power(stored)
    shape = len(config.readings) * len(config.dimensions), len(config.methods)
    figure = Figure(figsize=(PAGE * max(1, shape[1] / 5), 0.8 + 1.3 * shape[0]))
    panels = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False)
    groups = rates.groupby(["reading", "p", "method"], sort=False)
    for axes, ((reading, p, method), entries) in zip(panels.flat, groups, strict=True):
        pairs = entries["first"] + entries["second"]
        margins = (entries[["low", "high"]].T - entries["rate"]).abs()
        axes.axhline(config.level, color="grey", linewidth=0.6, label="level")
        axes.errorbar(pairs, entries["rate"], margins, fmt=".", label="ours, 95% interval")
        axes.plot(pairs, entries["paper"], "x", markersize=4, label=_PAPER)
        title = f"{TITLES[method]}\np = {p}, {config.data[reading].titled(reading)}"
        axes.set(title=title, ylim=(-0.05, 1.05))
        axes.tick_params("x", labelsize=6.5, rotation=90)
    figure.supxlabel("Models of the two samples")
    figure.supylabel("Rejection rate")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return {"table1": figure}
