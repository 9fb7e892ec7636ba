"""An experiment of the user's own: a module that a config names with `_target_`."""

import importlib
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.experiment import Cell, Labels, Output, Section, Settings, Stored, UsageError
from cdd_experiments.own_methods import IMPORT_ADVICE


class OwnExperiment:
    """Checks what the module returns, and stands in for the names that it may leave out."""

    def __init__(self, name: str, target: Any) -> None:
        self._target = target
        if not isinstance(target, str) or not all(map(str.isidentifier, target.split("."))):
            raise UsageError(
                f"experiment._target_ is {target!r}; it should name a module, such as my_lab.sizes."
            )
        try:
            self._module = importlib.import_module(target)
        except ImportError as error:
            raise UsageError(
                f"experiment._target_ cannot load the module {target} ({error}). {IMPORT_ADVICE}"
            ) from None
        if missing := [n for n in ("Config", "cells", "run") if not hasattr(self._module, n)]:
            raise UsageError(f"{target} has no {missing[0]}; define Config, cells and run in it.")
        self.TITLE, self.Config = getattr(self._module, "TITLE", name), self._module.Config
        if not (isinstance(self.Config, type) and issubclass(self.Config, Settings)):
            raise UsageError(f"{target}.Config should derive from cdd_experiments.api.Settings.")

    def cells(self, config: Any) -> list[Labels]:
        cells = list(self._module.cells(config) or [])
        if not cells or not all(isinstance(labels, Mapping) for labels in cells):
            raise self._should("cells", "a list of one or more dictionaries of labels")
        if len({Cell(labels, 0).name for labels in cells}) < len(cells):
            raise self._should("cells", "different labels for each cell")
        return cells

    def run(self, config: Any, cell: Cell) -> Output:
        result = self._module.run(config, cell)
        output = result if isinstance(result, Output) else Output(result)
        rows = output.rows
        if isinstance(rows, pd.DataFrame):
            rows = rows.to_dict("records")
        if not (isinstance(rows, list) and rows and all(isinstance(r, Mapping) for r in rows)):
            raise self._should("run", "a list of one or more dictionaries, or a data frame")
        return Output(rows, output.arrays)

    def plot(self, stored: Stored) -> Mapping[str, Figure]:
        figures = self._module.plot(stored) if hasattr(self._module, "plot") else {}
        if not isinstance(figures, Mapping):
            raise self._should("plot", 'its figures by name, such as {"power": figure}')
        return figures

    def report(self, stored: Stored) -> Section:
        text = self._module.report(stored) if hasattr(self._module, "report") else ""
        if not isinstance(text, str | Section):
            raise self._should("report", "a string of Markdown")
        return text if isinstance(text, Section) else Section([], text)

    def _should(self, function: str, what: str) -> UsageError:
        return UsageError(f"{self._target}.{function} should return {what}.")
