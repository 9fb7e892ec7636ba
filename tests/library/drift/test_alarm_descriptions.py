import pickle

import jax
import numpy as np
import pandas as pd
import pytest

import cdd_jax

CHANGE = 400


def table(rows=520, seed=0):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["age", "size", "rate"])
    return x, rng.normal(size=rows), np.arange(rows) >= CHANGE


def first_alarm(x, y, **options):
    watcher = cdd_jax.DriftDetector(jax.random.key(0), **options)
    flags = watcher.scan(x, y)
    assert [alarm.row for alarm in watcher.alarms] == np.flatnonzero(flags).tolist()
    assert pickle.loads(pickle.dumps(watcher)).alarms == watcher.alarms
    return watcher.alarms[0]


@pytest.mark.parametrize("conditional", [False, True])
@pytest.mark.parametrize(
    ("change", "kind", "columns", "size"),
    [
        (lambda x, noise: -2, "mean", (), -200),
        (lambda x, noise: 30, "mean", (), 3000),
        (lambda x, noise: 3 * x["size"], "dependence", ("size",), 300),
        (lambda x, noise: 3 * noise, "spread", (), 300),
    ],
)
def test_an_alarm_gives_the_start_kind_columns_and_size(conditional, change, kind, columns, size):
    x, noise, later = table()
    y = 5000 + 100 * (x.sum(axis=1) + noise + later * change(x, noise))
    alarm = first_alarm(x, y, conditional=conditional)
    assert (alarm.kind, alarm.columns, alarm.output) == (kind, columns, 0)
    assert alarm.start == pytest.approx(CHANGE, abs=10)
    assert alarm.size == pytest.approx(size, rel=0.3)


def test_the_default_scheme_says_when_only_the_inputs_moved():
    x, noise, later = table()
    x["rate"] += 2.5 * later
    alarm = first_alarm(x, x.sum(axis=1) + noise)
    assert (alarm.kind, alarm.columns) == ("inputs", ("rate",))
    assert alarm.size == pytest.approx(2.5, abs=1)


def test_inputs_that_come_to_vary_together_are_both_named():
    x, noise, later = table()
    x["rate"] = np.where(later, x["age"], x["rate"])
    alarm = first_alarm(x, x["size"] + noise)
    assert (alarm.kind, alarm.columns[:2]) == ("inputs", ("age", "rate"))


def test_the_papers_scheme_describes_its_alarms_too():
    x, noise, later = table()
    options = {"window": 40, "false_alarm_interval": 5000, "matrix": "covariance"}
    alarm = first_alarm(x.to_numpy()[:, :2], np.where(later, -3, 3) * x["size"] + noise, **options)
    assert (alarm.kind, alarm.columns) == ("dependence", (1,))
    assert alarm.start == pytest.approx(CHANGE, abs=5)


def test_a_new_shape_is_told_from_a_new_spread():
    kinds = []
    for seed in range(5):
        x, noise, later = table(1000, seed)
        skewed = np.random.default_rng(seed).exponential(size=1000) - 1
        kinds.append(first_alarm(x, np.where(later, skewed, noise), conditional=True).kind)
    assert kinds.count("shape") > len(kinds) / 2


def test_a_constant_that_jumps_and_an_offset_under_wild_noise_are_changes_of_mean():
    x, _, later = table()
    for noise in 0, np.random.default_rng(0).standard_cauchy(len(x)):
        alarm = first_alarm(x, 5 * later + noise, conditional=True)
        assert (alarm.kind, alarm.start) == ("mean", pytest.approx(CHANGE, abs=3))
        assert alarm.size == pytest.approx(5, abs=2 if np.any(noise) else 0.01)


def test_a_class_that_comes_after_an_alarm_has_no_part_in_it():
    x, noise, _ = table(600)
    y = (noise > 0).astype(int)
    for t in range(CHANGE, 600):
        y[t] = 1 - y[t - 2]
    y[-1] = 2
    alarm = first_alarm(x["age"].to_numpy(), y, conditional=True, lags=2, target="categorical")
    assert alarm.columns in [("y=0[t-2]",), ("y=1[t-2]",)]


def test_the_class_that_grew_and_the_column_of_y_that_moved_are_named():
    x, noise, later = table()
    labels = np.where(noise + 2 * later > 1, "spam", "ham")
    alarm = first_alarm(x, labels, conditional=True, target="categorical")
    assert (alarm.kind, alarm.output) == ("mean", "spam")
    assert alarm.size == pytest.approx(0.84 - 0.16, abs=0.2)
    y = pd.DataFrame({"u": noise, "v": noise[::-1] + 2 * later})
    assert first_alarm(x, y, conditional=True).output == "v"


@pytest.mark.parametrize(("source", "name"), [("size", "size[t-2]"), ("y", "y[t-2]")])
def test_an_earlier_rows_column_is_named_with_its_lag(source, name):
    x, y, _ = table(700)
    for t in range(CHANGE, 700):
        y[t] += 1.5 * x["size"][t - 2] if source == "size" else -0.8 * y[t - 2]
    assert first_alarm(x, y, conditional=True, lags=2).columns[0] == name


@pytest.mark.filterwarnings("ignore:the detector raised")
@pytest.mark.parametrize("options", [{}, {"conditional": True}, {"window": 3}])
def test_alarms_after_a_handful_of_rows_are_described_in_finite_numbers(key, options):
    x, noise, _ = table(200)
    watcher = cdd_jax.DriftDetector(key, stride=1, false_alarm_interval=2, **options)
    watcher.scan(x.round(), noise.round())
    assert watcher.alarms
    assert all(0 <= a.start <= a.row and np.isfinite(a.size) for a in watcher.alarms)
