"""Figs. 1 and 5, and the MMD baseline."""

import itertools
import types

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cdd_jax
import reference
from cdd_experiments.baselines import mmd
from cdd_experiments.datasets import elliptical
from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.paper import fig1, fig5


def splits(rows, size):
    chosen = itertools.combinations(range(rows), size)
    return np.array([np.isin(range(rows), first) for first in chosen])


def test_mmd_has_its_check_value_and_mean_zero_over_splits():
    (values,) = mmd.squared_mmd(np.array([[0.0], [1], [2], [4]]), splits(4, 2), [1])
    assert values[0] == pytest.approx(0.5145199059, abs=1e-10)
    unequal = mmd.squared_mmd(np.random.default_rng(0).normal(size=(7, 3)), splits(7, 3), [0.5, 2])
    np.testing.assert_allclose(unequal.mean(axis=1), 0, atol=1e-12)


def test_mmd_takes_the_positive_distances_if_the_median_is_zero():
    rows = np.array([[0.0]] * 7 + [[3.0]] * 2)
    (value,) = mmd.squared_mmd(rows, np.arange(9)[None] < 7, [1])
    assert value == pytest.approx(2 - 2 * np.exp(-1 / 2))
    assert mmd.permutation_test(np.random.default_rng(0), rows[:3], rows[3:7], 19) == 1


def test_mmds_pvalue_agrees_with_enumeration():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(8, 2)) * np.repeat([1, 3], 4)[:, None]
    values = mmd.squared_mmd(rows, splits(8, 4), [0.25, 2])
    least = (values[:, None, :] >= values[:, :, None] - 1e-9).mean(axis=2).min(axis=0)
    sampled = mmd.permutation_test(rng, rows[:4], rows[4:], 50_000, [0.25, 2])
    assert sampled == pytest.approx(np.mean(least <= least[0]), abs=0.03)


def test_mmd_holds_its_level_and_has_power():
    rng = np.random.default_rng(0)

    def rejections(scale, runs):
        samples = rng.normal(size=(runs, 2, 20, 2))
        return sum(mmd.permutation_test(rng, a, scale * b, 99, [0.5, 1]) <= 0.1 for a, b in samples)

    assert stats.binomtest(rejections(1, 400), 400, 0.1).pvalue > 0.001
    assert rejections(4, 20) >= 18


def test_the_families_have_the_right_radii():
    rng = np.random.default_rng(0)
    normal, heavy = elliptical.gaussian(rng, 5000, 6, 2.0), elliptical.student(rng, 5000, 6, 3.0)
    assert stats.kstest(np.sum(normal**2, axis=1) / 2, stats.chi2(6).cdf).pvalue > 0.001
    assert stats.kstest(np.mean(heavy**2, axis=1), stats.f(6, 3).cdf).pvalue > 0.001


def test_fig1_files_each_pvalue_under_its_ratio(configure, monkeypatch):
    def echo(key, x1, y1, x2, y2, width, **options):
        """Gives each width its ratio to Silverman's, over 100, as a p-value."""
        unit = reference.silverman(np.c_[np.r_[x1, x2], np.r_[y1, y2]])
        widths = unit * np.array([1, 4, 16, 64]) if isinstance(width, str) else width
        return types.SimpleNamespace(width=widths, width_pvalue=widths / unit / 100, pvalue=1)

    monkeypatch.setattr(cdd_jax, "permutation_test", echo)
    config = configure("experiment=fig1", "experiment.runs=1")[0].experiment
    rows = fig1.run(config, Cell(fig1.cells(config)[0], 0)).rows
    expected = {ratio: ratio / 100 for ratio in config.ratios} | {None: 1}
    assert {row["ratio"]: row["pvalue"] for row in rows} == pytest.approx(expected)


def with_power(points, power):
    rows = points.merge(pd.DataFrame({"run": range(100)}), how="cross")
    return rows.assign(pvalue=np.where(rows["run"] < np.round(100 * power(rows)), 0.01, 0.5))


@pytest.mark.parametrize(
    ("nonlinear_wants_wide", "ladder", "verdicts"),
    [
        (False, 0.8, ["reproduced", "reproduced", "partly", "partly", "met"]),
        (True, 0.79, ["reproduced", "not reproduced", "partly", "not reproduced", "missed"]),
    ],
)
def test_fig1_verdicts_follow_the_rows(configure, nonlinear_wants_wide, ladder, verdicts):
    def power(rows):
        suited = (rows["ratio"] > 1) == ((rows["case"] == "linear") | nonlinear_wants_wide)
        return np.where(rows["ratio"].isna(), ladder, np.where(suited, 0.9, 0.3))

    config = configure("experiment=fig1")[0].experiment
    ratios = pd.DataFrame({"ratio": [0.5, 1, 2, None]})
    rows = with_power(pd.DataFrame(fig1.cells(config)).merge(ratios, how="cross"), power)
    assert [claim.verdict for claim in fig1.report(Stored(config, rows, {})).claims] == verdicts


@pytest.mark.parametrize(
    ("rates", "false_alarms", "verdicts"),
    [
        ([0.8, 0.5, 0.8, 0.9], 0.1, ["reproduced", "not reproduced", "met"]),
        ([0.5, 0.5, 0.85, 0.8], 0.2, ["not reproduced", "partly", "missed"]),
    ],
)
def test_fig5_verdicts_follow_the_rows(configure, rates, false_alarms, verdicts):
    methods = ["vn_correntropy", "mmd", "vn_ladder", "mmd_several"]

    def power(rows):
        judged = (rows["family"] == "student") & (rows["dimension"] == 100)
        power = rows["method"].map(dict(zip(methods, rates, strict=True))).where(judged, 0.4)
        return power.mask(rows["second"].isin([1, 3]), false_alarms)

    config = configure("experiment=fig5")[0].experiment
    points = pd.DataFrame(fig5.cells(config)).merge(pd.DataFrame({"method": methods}), how="cross")
    claims = fig5.report(Stored(config, with_power(points, power), {})).claims
    assert [claim.verdict for claim in claims] == verdicts
