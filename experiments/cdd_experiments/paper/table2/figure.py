"""A timeline of each stream's drifts, and of every method's alarms in every run."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cdd_experiments.experiment import Stored
from cdd_experiments.paper.table2 import measures
from cdd_experiments.paper.table2.config import STREAMS, Config, title
from cdd_experiments.reporting import drift_scores
from cdd_experiments.reporting.presentation import COLOURS, PAGE

_MARKS = {"hit": (COLOURS[0], "o"), "false or late alarm": (COLOURS[1], "x")}


def plot(stored: Stored) -> dict[str, Figure]:
    config, events = stored.config, stored.rows
    lanes = [
        (method, setting)
        for method in config.methods
        if method not in ("never", "oracle")
        for setting in config.settings(method)
    ]
    figure = Figure(figsize=(PAGE, 1.1 + 0.24 * len(lanes)))
    panels = figure.subplots(1, len(config.streams), sharey=True, squeeze=False)[0]
    for axes, stream in zip(panels, config.streams, strict=True):
        _draw(axes, config, events[events["stream"] == stream], lanes)
        axes.set(title=STREAMS[stream], xlabel="Row")
    panels[0].set_yticks(range(len(lanes)), [title(*lane) for lane in lanes])
    panels[0].set_ylim(max(len(lanes), 1) - 0.5, -0.5)
    legend = {"loc": "outside upper center", "ncols": 3, "markerscale": 2.5}
    figure.legend(*panels[0].get_legend_handles_labels(), **legend)
    return {"timeline": figure}


def _draw(axes: Axes, config: Config, events: pd.DataFrame, lanes: list[tuple[str, str]]) -> None:
    """Within its method's lane, each run has a height of its own."""
    points: dict[str, list[tuple[int, float]]] = {kind: [] for kind in _MARKS}
    for end, drifts, alarms in measures.runs(events):
        if (lane := (end["method"], end["setting"])) in lanes:
            height = lanes.index(lane) + 0.7 * (end["run"] / (config.runs - 1) - 0.5)
            hits = drift_scores.hits(drifts, alarms, config.tolerance).values()
            for alarm in alarms:
                points["hit" if alarm in hits else "false or late alarm"].append((alarm, height))
    for lane_index in range(0, len(lanes), 2):
        axes.axhspan(lane_index - 0.5, lane_index + 0.5, color="0.95", lw=0)
    axes.vlines(drifts, -0.5, len(lanes), color="black", lw=0.8, label="true drift")
    for kind, (colour, marker) in _MARKS.items():
        rows, heights = ([point[axis] for point in points[kind]] for axis in (0, 1))
        axes.plot(rows, heights, marker, color=colour, markersize=2, mew=0.6, label=kind)
    axes.set_xlim(0, end["row"])
