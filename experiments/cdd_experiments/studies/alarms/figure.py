"""The interval between false alarms against the one asked for, and the delay after each change."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.datasets.generated_streams import CHANGES
from cdd_experiments.experiment import Stored
from cdd_experiments.reporting.presentation import COLOURS, COLUMN, PAGE, in_a_column
from cdd_experiments.studies.alarms import measures
from cdd_experiments.studies.alarms.simulation import SCHEMES

_COLOURS = dict(zip(SCHEMES, COLOURS, strict=False))


def plot(stored: Stored) -> dict[str, Figure]:
    if in_a_column():
        figure = Figure(figsize=(COLUMN, 7.5))
        left, right = figure.subplots(2, 1, height_ratios=[1, 1.8])
    else:
        figure = Figure(figsize=(PAGE, 4.2))
        left, right = figure.subplots(1, 2, width_ratios=[1, 1.2])
    _intervals(left, stored)
    _delays(right, stored)
    figure.legend(*left.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return {"alarms": figure}


def _intervals(axes: Axes, stored: Stored) -> None:
    table = measures.intervals(stored.rows)
    # Points at one asked interval fan out sideways, by scheme and then by stream.
    places = table.groupby("interval").cumcount()
    table["at"] = table["interval"] * 2.5 ** ((places - places.mean()) / (places.max() + 1))
    for scheme, own in table.groupby("scheme", sort=False):
        some, none = own[own["false_alarms"] > 0], own[own["false_alarms"] == 0]
        colour = _COLOURS[scheme]
        axes.plot(some["at"], some["measured"], "o", color=colour, ms=4, label=SCHEMES[scheme])
        axes.plot(none["at"], none["low"], "^", color=colour, ms=5, mfc="none")
    asked = np.sort(stored.config.intervals)
    axes.hlines(asked, asked / 1.7, asked * 1.7, color="black", lw=0.8, label="asked for")
    axes.set(xscale="log", yscale="log", xlabel="false_alarm_interval", ylabel="Rows per alarm")
    axes.set_title("Stationary streams; a triangle\nis a lower bound, after no alarm")
    axes.set_xticks(asked, [f"{rows:,}" for rows in asked])
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()


def _delays(axes: Axes, stored: Stored) -> None:
    config, rows = stored.config, stored.rows[stored.rows["study"] == "change"]
    for (scheme, stream), own in rows.groupby(["scheme", "stream"]):
        offset = 0.25 * (config.schemes.index(scheme) - (len(config.schemes) - 1) / 2)
        height, colour = config.changes.index(stream) + offset, _COLOURS[scheme]
        axes.plot(own["delay"], np.full(len(own), height), "|", color=colour, ms=5)
        found, margin = str(own["delay"].count()), axes.get_yaxis_transform()
        axes.text(1.01, height, found, color=colour, fontsize=6, va="center", transform=margin)
    for lane in range(0, len(config.changes), 2):
        axes.axhspan(lane - 0.5, lane + 0.5, color="0.95", lw=0)
    axes.set_yticks(
        range(len(config.changes)),
        [name if CHANGES[name].real else f"only {name}" for name in config.changes],
    )
    axes.set(xlim=(0, config.rows_per_concept), ylim=(len(config.changes) - 0.5, -0.5))
    axes.set(
        xlabel="Delay in rows", title=f"Each run's first alarm,\nand how many of {config.runs}"
    )
