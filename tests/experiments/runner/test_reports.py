"""The committed runs in results/, and the report and figures that follow from them."""

import functools
import re
from pathlib import Path

import matplotlib
import pytest

from cdd_experiments.reporting.presentation import STYLE
from cdd_experiments.runner.overview import overview
from cdd_experiments.runner.pages import page
from cdd_experiments.runner.registry import PUBLISHED
from cdd_experiments.runner.store import RunFolder

RESULTS = Path(__file__).parents[3] / "results"


@functools.cache
def section(name):
    folder = RunFolder(RESULTS / name)
    return folder.job().module.report(folder.load())


def test_the_committed_summary_follows_from_the_committed_rows():
    runs = {run: section(name) for name in PUBLISHED if (run := RunFolder(RESULTS / name)).finished}
    summary = overview(runs, RESULTS)
    assert summary == (RESULTS / "README.md").read_text(encoding="utf-8")
    assert len(summary.splitlines()) <= 40


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_committed_page_follows_from_its_rows_and_shows_each_figure_once(name):
    folder = RESULTS / name
    written = page(RunFolder(folder), section(name))
    for file, text in {"report.md": written, **section(name).tables}.items():
        assert (folder / file).read_text(encoding="utf-8") == text
    shown = re.findall(r"^!\[.*\]\((.*)\)$", written, re.MULTILINE)
    assert sorted(shown) == sorted(path.name for path in folder.glob("*.png"))
    assert written.index(shown[0]) < written.index("\n## ")
    assert {f"{figure}.png" for figure in section(name).captions} <= set(shown)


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


def test_fig8_trains_the_adversary_that_its_search_prefers(configure):
    trained = RunFolder(RESULTS / "fig8").load().config.regulariser.adversary
    assert trained == configure("experiment=fig8")[0].experiment.regulariser.adversary
    setting = (
        f"weight {trained.weight:g}, discriminator at {trained.discriminator_rate:g}, "
        f"momentum {trained.momentum:g}"
    )
    assert f'error: "Adversarial, {setting}"' in section("fig8_search").text
