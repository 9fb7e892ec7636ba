import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reference
from cdd_experiments.baselines import pywhy
from cdd_experiments.experiment import Cell, Stored
from cdd_experiments.methods import VARIANTS
from cdd_experiments.studies import benchmark
from cdd_experiments.studies.benchmark import accuracy, floor, scaling, subjects


def points(config):
    """The cells, with each scaling curve unfolded into its sizes."""
    for cell in benchmark.cells(config):
        if cell["study"] == "scaling":
            sizes = config.scalings()[cell["varied"], cell["method"]]
            yield from (cell | {cell["varied"]: size} for size in sizes)
        else:
            yield cell


def invented_times(cell, power):
    """Seconds by method, which meet every target at power 1 and miss every one at power 4."""
    study = cell["study"]
    if study == "speed":
        ours = dict.fromkeys(["vn_correntropy", "conditional_test"], power)
        jitted = {"eq9_broadcast": 5000, "eq9_by_column": 3200 / power**2}
        return ours | jitted | {"rcit": 2, "kci": 5, "floor": 0.5}
    if study == "scaling":
        return {cell["method"]: float(cell[cell["varied"]]) ** power}
    if study == "selection" and cell["data"] == "wide":
        return {"wide": 1}
    if study == "selection":
        return {"number": power, "selector": power, "number eigh": 300, "selector eigh": 300}
    if study == "drift":
        return dict.fromkeys(["drift_detector", *VARIANTS], power) | {"perm": 60}
    if study == "training":
        return {"plain": 1, "prior_loss": 1 + 0.07 * power}
    return {"vn_correntropy": 20 * power}


@pytest.mark.parametrize(
    ("power", "verdicts"), [(1, {"met", "reproduced"}), (4, {"missed", "not reproduced"})]
)
def test_verdicts_follow_the_rows(configure, power, verdicts):
    config = configure("experiment=benchmark")[0].experiment
    shared = {"compile_seconds": 10 * power, "peak_bytes": 1e9 * power, "error": 5e-4 * power}
    shared |= {"compilations": 2, "operations": 1e9, "rate": 2e9}
    rows = [
        {**cell, **shared, "method": method, "seconds": seconds}
        for cell in points(config)
        for method, seconds in invented_times(cell, power).items()
    ]
    claims = benchmark.report(Stored(config, pd.DataFrame(rows), {})).claims
    assert len(claims) == 25
    assert {claim.verdict for claim in claims} == verdicts


def test_the_sizes_of_a_curve_take_turns(configure, monkeypatch):
    config = configure("experiment=benchmark", "experiment.direct_rows=[30,10]")[0].experiment
    order = []

    def workload(method, point, samples):
        return lambda: order.append(len(samples[0])) or len(samples[0]), 2

    monkeypatch.setattr(scaling, "workload", workload)
    monkeypatch.setattr(scaling, "seconds", lambda call: call())
    labels = {"varied": "rows", "method": "eq9_broadcast", "rows": 500, "p": 3}
    rows = pd.DataFrame(scaling.measure(config, Cell(labels, 0)))
    assert order == [10, 30] * (1 + config.scaling_repeats)
    assert rows.groupby("rows")["seconds"].median().to_dict() == {10: 20, 30: 60}


def test_a_nan_fails_the_accuracy_check(configure):
    rows = pd.DataFrame({"p": 3, "method": "vn_correntropy", "error": [1e-6, np.nan]})
    (claim,) = accuracy.report(configure("experiment=benchmark")[0].experiment, rows).claims
    assert claim.verdict == "missed"


def test_the_accuracy_checks_yardstick_is_eq_11():
    samples = subjects.draw(Cell({"rows": 60, "p": 3}, 0))
    expected = {name: reference.conditional(*samples, **kind) for name, kind in VARIANTS.items()}
    assert accuracy.exact_statistics(samples, list(VARIANTS)) == pytest.approx(expected, rel=1e-5)


def test_the_floor_counts_enough_features_for_the_kernel_and_few_more():
    span, epsilon = 10, 1e-7
    gaps, period = np.linspace(0, span, 200), span + np.sqrt(-2 * np.log(epsilon))

    def error(features):
        frequencies = 2 * np.pi * (np.arange(features // 2) + 0.5) / period
        weights = 2 * np.sqrt(2 * np.pi) / period * np.exp(-(frequencies**2) / 2)
        return np.abs(np.cos(np.outer(gaps, frequencies)) @ weights - np.exp(-(gaps**2) / 2)).max()

    features = floor.feature_count(span, epsilon)
    assert error(features) < 2 * epsilon < error(features - 6)


def test_the_floor_is_mostly_one_product_of_masks_by_sums():
    product = 2 * 501 * 1000 * (31 * 32 // 2 + 31 * 28)
    assert product < floor.operations(1000, 31, 28, 501) < 1.1 * product


def test_pywhy_gets_the_pooled_rows_in_its_own_process(tmp_path):
    """A stand-in package records its arguments; the real one cannot share our environment."""
    (tmp_path / "pywhy_stats.py").write_text(
        "import time\n"
        "class bregman:\n"
        "    def condind(x, y, group, null_sample_size, **options):\n"
        "        assert (x.shape, y.shape, group.sum()) == ((20, 3), (20, 1), 10)\n"
        "        time.sleep(null_sample_size / 100)\n"
    )
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nshift\nPYTHONPATH="{tmp_path}" "{sys.executable}" -P "$@"\n')
    python.chmod(0o755)
    assert pywhy.seconds(Path(python), 7, *subjects.draw(Cell({"rows": 10, "p": 3}, 0))) >= 0.07
