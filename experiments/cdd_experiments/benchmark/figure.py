"""The benchmark's figure."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from cdd_experiments.benchmark.summary import AXES, NAMES, SCALINGS, study_medians
from cdd_experiments.experiment import Stored


def plot(stored: Stored) -> dict[str, Figure]:
    figure = Figure(figsize=(9.5, 3))
    bars, *lines = figure.subplots(1, 3, width_ratios=[1.2, 1, 1])
    timed = pd.concat(study_medians(stored, study) for study in ("speed", "conditional"))
    speed = timed.pivot_table("seconds", "method", "p", sort=False)
    speed.rename(index=NAMES, columns="p = {}".format).plot.barh(ax=bars, logx=True)
    bars.set(xlabel="Seconds per test", ylabel="")
    bars.invert_yaxis()
    bars.legend(title=None)
    plain = FuncFormatter(lambda value, _: f"{value:,g}")
    bars.xaxis.set_major_formatter(plain)
    scalings = pd.concat(
        study_medians(stored, study).assign(varied=v) for study, v in SCALINGS.items()
    )
    for axes, (size, label) in zip(lines, AXES.items(), strict=True):
        medians = scalings[scalings["varied"] == size].sort_values(size, kind="stable")
        for method, own in medians.groupby("method", sort=False):
            axes.loglog(own[size], own["seconds"], "o-", label=NAMES[method])
            linear = own[size] * own["seconds"].iloc[-1] / own[size].iloc[-1]
            (guide,) = axes.loglog(own[size], linear, ":", color="grey")
        guide.set_label("linear")
        ylabel = f"Seconds per test at p = {stored.config.scaling_dimension}"
        axes.set(xlabel=label, ylabel=ylabel, xticks=medians[size].unique())
        for axis in axes.xaxis, axes.yaxis:
            axis.set(major_formatter=plain, minor_formatter=NullFormatter())
        axes.margins(y=0.25)
        axes.legend(loc="upper left", fontsize=8)
    bars.xaxis.set_minor_formatter(NullFormatter())
    return {"benchmark": figure}
