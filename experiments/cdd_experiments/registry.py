"""The experiments by name, in the order of the report."""

from cdd_experiments import (
    alarms,
    benchmark,
    calibration,
    compare,
    fig1,
    fig2,
    fig3,
    fig4,
    fig5,
    fig6,
    fig7,
    fig8,
    fig8_search,
    selector_search,
    table1,
    table1_search,
    table2,
)
from cdd_experiments.experiment import Experiment, ReadsUserFiles

EXPERIMENTS: dict[str, Experiment] = {
    "table1": table1,
    "table1_search": table1_search,
    "table2": table2,
    "fig1": fig1,
    "fig2": fig2,
    "fig3": fig3,
    "fig4": fig4,
    "fig5": fig5,
    "fig6": fig6,
    "selector_search": selector_search,
    "fig7": fig7,
    "fig8": fig8,
    "fig8_search": fig8_search,
    "calibration": calibration,
    "alarms": alarms,
    "benchmark": benchmark,
    "compare": compare,
}
IN_THE_PAPER = ["table1", "table2", *(f"fig{number}" for number in range(1, 9))]
PUBLISHED = [name for name, module in EXPERIMENTS.items() if not isinstance(module, ReadsUserFiles)]
