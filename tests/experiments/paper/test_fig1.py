import functools
import types

import numpy as np
import pandas as pd
import pytest

import reference
from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.paper import fig1


def test_fig1_files_each_pvalue_under_its_ratio(configure, monkeypatch):
    def echo(key, x1, y1, x2, y2, width, **options):
        """Gives each width its ratio to Silverman's, over 100, as a p-value."""
        unit = reference.silverman(np.c_[np.r_[x1, x2], np.r_[y1, y2]])
        widths = unit * np.array([1, 4, 16, 64]) if isinstance(width, str) else width
        return types.SimpleNamespace(width=widths, width_pvalue=widths / unit / 100, pvalue=1)

    monkeypatch.setattr(
        fig1.simulation, "for_a_loop", lambda *_, **options: functools.partial(echo, **options)
    )
    config = configure("experiment=fig1", "experiment.runs=1")[0].experiment
    rows = fig1.run(config, Cell(fig1.cells(config)[0], 0)).rows
    expected = {ratio: ratio / 100 for ratio in config.ratios} | {"ladder": 1}
    assert {row["ratio"]: row["pvalue"] for row in rows} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("nonlinear_wants_wide", "ladder", "verdicts"),
    [
        (False, 0.8, ["reproduced", "reproduced", "partly", "partly"]),
        (True, 0.7, ["reproduced", "not reproduced", "partly", "not reproduced"]),
    ],
)
def test_fig1_verdicts_follow_the_rows(
    configure, with_power, nonlinear_wants_wide, ladder, verdicts
):
    def power(rows):
        suited = (rows["ratio"] > 1) == ((rows["case"] == "linear") | nonlinear_wants_wide)
        return np.where(rows["ratio"].isna(), ladder, np.where(suited, 0.9, 0.3))

    config = configure("experiment=fig1")[0].experiment
    ratios = pd.DataFrame({"ratio": [0.5, 1, 2, None]})
    rows = with_power(pd.DataFrame(fig1.cells(config)).merge(ratios, how="cross"), power)
    section = fig1.report(Stored(config, rows, {}))
    assert [claim.verdict for claim in section.claims] == verdicts
    assert ("from 0.30 to 0.90 on nonlinear" in section.finding) == nonlinear_wants_wide
    assert f"short of that, by {0.9 - ladder:.2f}" in section.text
    assert fig1.report(Stored(config, rows.assign(pvalue=0.01), {})).claims == []
