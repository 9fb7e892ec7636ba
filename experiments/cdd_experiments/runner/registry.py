"""The experiments by name, in the order of the report."""

from cdd_experiments import compare
from cdd_experiments.experiment import Experiment, ReadsUserFiles
from cdd_experiments.paper import fig1, fig2, fig3, fig4, fig5, fig6, fig7, fig8, table1, table2
from cdd_experiments.paper.fig8 import search as fig8_search
from cdd_experiments.paper.selection import search as selector_search
from cdd_experiments.paper.table1 import search as table1_search
from cdd_experiments.studies import (
    adaptation,
    alarms,
    benchmark,
    calibration,
    effect,
    groups,
    ksample,
    many_rows,
    monitoring,
    relatedness,
)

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
    "many_rows": many_rows,
    "groups": groups,
    "ksample": ksample,
    "effect": effect,
    "relatedness": relatedness,
    "adaptation": adaptation,
    "alarms": alarms,
    "monitoring": monitoring,
    "benchmark": benchmark,
    "compare": compare,
}
IN_THE_PAPER = ["table1", "table2", *(f"fig{number}" for number in range(1, 9))]
PUBLISHED = [name for name, module in EXPERIMENTS.items() if not isinstance(module, ReadsUserFiles)]
