"""The real streams with their alarms, and the delays after the planted changes."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.experiment import Stored
from cdd_experiments.reporting.comparisons import add_legend
from cdd_experiments.reporting.presentation import COLOURS, PAGE
from cdd_experiments.studies.monitoring import scenarios
from cdd_experiments.studies.monitoring.config import METHODS
from cdd_experiments.studies.monitoring.simulation import ROWS_PER_MEDIAN

_COLOURS = dict(zip(METHODS, COLOURS, strict=False))


def plot(stored: Stored) -> dict[str, Figure]:
    rows, figures = stored.rows, {}
    if {"ranges", "median_wages"} <= stored.arrays.keys():
        figures["streams"] = Figure(figsize=(PAGE, 5))
        wages, demand, lanes = figures["streams"].subplots(3, 1, height_ratios=[1.3, 1.3, 1])
        _wages(wages, stored)
        _electricity(demand, lanes, stored)
    changed = rows[rows["part"].isin(["change", "series change", "electricity change"])]
    if len(changed):
        figures["delays"] = _delays(changed)
    return figures


def _wages(axes: Axes, stored: Stored) -> None:
    rows, medians = stored.rows, stored.arrays["median_wages"]
    own = (rows["part"] == "change") & (rows["case"] == scenarios.WAGES) & (rows["run"] == 0)
    run = rows[own & (rows["method"] == "conditional")].iloc[0]
    edges = ROWS_PER_MEDIAN * np.arange(len(medians) + 1)
    axes.stairs(medians, edges, baseline=None, color="0.45")
    axes.axvline(scenarios.ROWS_BEFORE, color="black", lw=0.8, label="wages rise by 30%")
    if pd.notna(run["delay"]):
        start, alarm = (scenarios.ROWS_BEFORE + run[name] for name in ("start_error", "delay"))
        colour = _COLOURS["conditional"]
        axes.axvline(
            alarm, color=colour, label=f"alarm: {run['kind']}, size {run['size']:.0f} dollars"
        )
        axes.axvline(start, color=colour, ls=":", label="its estimate of the start")
    axes.set(xlabel="Row", ylabel=f"Median wage of {ROWS_PER_MEDIAN}\nrows (dollars a week)")
    axes.set(xlim=(0, edges[-1]), title="The conditional scheme on the first shuffle of the wages")
    axes.legend(loc="upper left")


def _electricity(demand: Axes, lanes: Axes, stored: Stored) -> None:
    low, high = stored.arrays["ranges"]
    days = scenarios.ROWS_PER_DAY * (np.arange(len(low)) + 0.5)
    demand.fill_between(days, low, high, color="0.7", lw=0)
    demand.set(ylabel="Each day's range (GW)", title="Demand for electricity in Victoria in 2014")
    rows = stored.rows[stored.rows["part"] == "electricity"].reindex(columns=["method", "alarm"])
    names = []
    for lane, (method, own) in enumerate(rows.groupby("method", sort=False)):
        alarms = own["alarm"].dropna()
        lanes.vlines(alarms, lane - 0.35, lane + 0.35, color=_COLOURS[str(method)], lw=0.5)
        names.append(f"{method}: {len(alarms)}")
    lanes.set_yticks(range(len(names)), names)
    lanes.set(xlabel="Row (half-hours)", ylabel="Alarms", ylim=(len(names) - 0.5, -0.5))
    lanes.set_xlim(0, scenarios.ROWS_PER_DAY * len(low))
    demand.sharex(lanes)
    demand.tick_params(labelbottom=False)


def _delays(rows: pd.DataFrame) -> Figure:
    lanes = rows.groupby(["case", "method"], sort=False)
    figure = Figure(figsize=(PAGE, 1.1 + 0.17 * len(lanes)))
    axes, names = figure.subplots(), []
    for lane, ((case, method), runs) in enumerate(lanes):
        colour, margin = _COLOURS[str(method)], axes.get_yaxis_transform()
        axes.plot(runs["delay"], np.full(len(runs), lane), "|", color=colour, label=method)
        found = f"{runs['delay'].count()} of {len(runs)}"
        axes.text(1.01, lane, found, color=colour, va="center", transform=margin)
        names.append(str(case))
    axes.set_yticks(range(len(names)), names)
    axes.set(xlim=(0, scenarios.RAMP_ROWS), ylim=(len(names) - 0.5, -0.5))
    axes.set_xlabel("Rows from the start of the change to each run's first alarm")
    add_legend(figure)
    return figure
