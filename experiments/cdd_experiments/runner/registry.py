"""Our experiments by name, in the order of the report."""

import importlib
from collections.abc import Iterator, Mapping
from typing import cast

from cdd_experiments.experiment import Experiment

_MODULES = {
    "table1": "paper.table1",
    "table1_search": "paper.table1.search",
    "table2": "paper.table2",
    "fig1": "paper.fig1",
    "fig2": "paper.fig2",
    "fig3": "paper.fig3",
    "fig4": "paper.fig4",
    "fig5": "paper.fig5",
    "fig6": "paper.fig6",
    "selector_search": "paper.selection.search",
    "fig7": "paper.fig7",
    "fig8": "paper.fig8",
    "fig8_search": "paper.fig8.search",
    "calibration": "studies.calibration",
    "many_rows": "studies.many_rows",
    "groups": "studies.groups",
    "ksample": "studies.ksample",
    "effect": "studies.effect",
    "relatedness": "studies.relatedness",
    "adaptation": "studies.adaptation",
    "alarms": "studies.alarms",
    "monitoring": "studies.monitoring",
    "benchmark": "studies.benchmark",
    "compare": "compare",
}


class _Registry(Mapping[str, Experiment]):
    """Imports an experiment when it is first asked for, since a run needs only one."""

    def __getitem__(self, name: str) -> Experiment:
        return cast(Experiment, importlib.import_module(f"cdd_experiments.{_MODULES[name]}"))

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULES)

    def __len__(self) -> int:
        return len(_MODULES)


EXPERIMENTS = _Registry()
IN_THE_PAPER = ["table1", "table2", *(f"fig{number}" for number in range(1, 9))]
# `compare` reads the user's files.
PUBLISHED = [name for name in EXPERIMENTS if name != "compare"]
