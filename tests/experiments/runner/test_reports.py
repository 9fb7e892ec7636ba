"""The committed runs in results/, and the report and figures that follow from them."""

import shutil
from pathlib import Path

import matplotlib
import pytest

from cdd_experiments.reporting.presentation import STYLE
from cdd_experiments.runner.registry import PUBLISHED
from cdd_experiments.runner.reports import write_report
from cdd_experiments.runner.store import RunFolder

RESULTS = Path(__file__).parents[3] / "results"


def test_the_committed_report_follows_from_the_committed_rows(tmp_path):
    copy = shutil.copytree(RESULTS, tmp_path / "results")
    committed = [RunFolder(copy / name) for name in PUBLISHED]
    write_report(copy / "README.md", committed)
    assert (copy / "README.md").read_bytes() == (RESULTS / "README.md").read_bytes()


@pytest.mark.parametrize("name", PUBLISHED)
def test_no_committed_figure_has_markup_for_a_tick_label(name):
    folder = RunFolder(RESULTS / name)
    with matplotlib.rc_context(STYLE):
        figures = folder.job().module.plot(folder.load()).values()
        labels = [
            label.get_text()
            for figure in figures
            for axes in figure.axes
            for label in axes.get_xticklabels(which="both") + axes.get_yticklabels(which="both")
        ]
    assert [label for label in labels if "$" in label] == []
