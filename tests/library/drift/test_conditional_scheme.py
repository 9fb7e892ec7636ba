import pickle
import warnings

import jax
import numpy as np
import pytest
from scipy import signal, special, stats

import cdd_jax
from cdd_jax._arrays.namespace import using_numpy
from cdd_jax._drift.conditional.basis import Basis
from cdd_jax._drift.conditional.fit import Fit
from helpers import jitted


def detector(**options):
    return cdd_jax.DriftDetector(jax.random.key(0), conditional=True, **options)


def alarms(x, y, **options):
    return np.flatnonzero(detector(**options).scan(x, y))


def curved(rng, x):
    return np.sin(x[:, 0]) + x[:, 1] ** 2 / 2 + x[:, 0] * x[:, 2] + rng.normal(size=len(x))


def series(rng, rows, offset=0):
    """y follows its own past, and x, which follows its own."""
    x = signal.lfilter([0.45], [1, -0.9], rng.normal(size=(rows, 2)), axis=0)
    return x, signal.lfilter([1], [1, -1.2, 0.3], x[:, 0] / 2 + offset + rng.normal(size=rows))


def test_the_regression_is_ridge_and_its_leverages_leave_one_out(float64):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3, 200))
    y = curved(rng, x.T)
    with using_numpy():
        basis, design = Basis.fitted(x, np.ones(200, bool))
        slopes = basis.solved(design @ y[:, None])[:, 0]
        leverage = np.sum(basis.whitened(basis.values(x[:, :1])) ** 2)
    rest = design[:, 1:]
    without = np.linalg.solve(rest @ rest.T + np.diag(basis.ridges), rest @ y[1:])
    left_out = (y[0] - slopes @ design[:, 0]) / (1 - leverage)
    assert left_out == pytest.approx(y[0] - without @ design[:, 0], rel=0.01)


def test_new_rows_score_as_the_true_ranks_of_skewed_noise_that_grows_with_the_mean():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 6000)), rng.normal(size=6000)
    y = np.exp(x[0] / 2 + x[1] / 3 + noise / 2)[None]
    with using_numpy():
        fit = Fit.of(x[:, :2000], y[:, :2000], np.ones(2000, bool), categorical=False)
        functions = fit.basis.values(x[:, 2000:])
        scores = fit.scores(functions, fit.predicted(functions), y[:, 2000:])[:, 0]
    assert np.corrcoef(scores[0], stats.norm.cdf(noise[2000:]))[0, 1] > 0.97
    np.testing.assert_allclose(scores.mean(axis=1), 0, atol=0.08)
    np.testing.assert_allclose(scores.std(axis=1)[:5], 1, atol=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_evidence_adds_up_until_a_small_or_gradual_change_is_found(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(3000, 3))
    y, later = curved(rng, x), np.maximum(np.arange(3000) - 2000, 0)
    assert 2000 < alarms(x, y + 0.35 * (later > 0))[0] < 2600
    assert 2200 < alarms(x, y + later / 2000)[0] < 3000


LAWS = {
    "steep": lambda rng, x: np.exp(x[:, 0]) + x[:, 1] + rng.normal(size=len(x)) / 3,
    "outside the basis": lambda rng, x: x.prod(axis=1) + rng.normal(size=len(x)) / 2,
    "noisier": lambda rng, x: x[:, 1] + np.exp(x[:, 0] / 2) * rng.normal(size=len(x)),
    "rare class": lambda rng, x: rng.random(len(x)) < special.expit(2 * x[:, 0] - 5),
}


@pytest.mark.parametrize("law", LAWS)
def test_inputs_that_move_to_where_the_fit_is_poor_raise_no_alarm(law):
    rng = np.random.default_rng(0)
    for scale, shift in (1, 1), (1, 3), (2, 0), (0.3, 1):
        x = rng.normal(size=(1400, 3))
        x[800:] = scale * x[800:] + shift
        y = LAWS[law](rng, x)
        assert not len(alarms(x, y, target="categorical" if y.dtype == bool else "continuous"))


def test_a_change_is_found_although_the_inputs_move_with_it():
    rng, later = np.random.default_rng(0), np.arange(1300) >= 1000
    x = rng.normal(size=(1300, 3)) + later[:, None] / 2
    assert 1000 < alarms(x, curved(rng, x) + later)[0] < 1150


@pytest.mark.parametrize("lags", [0, 2])
def test_false_alarms_are_as_rare_as_asked(lags):
    rng = np.random.default_rng(0)
    x = rng.standard_t(2, size=(12_000, 2))
    rows = series(rng, 12_000) if lags else (x, rng.poisson(np.abs(x[:, 0])))
    # The interval allows 60 on average. The mixture overshoots its threshold, which leaves slack.
    assert 4 <= len(alarms(*rows, lags=lags, false_alarm_interval=200)) <= 45


@pytest.mark.parametrize("columns", [1, 3])
def test_a_y_that_x_all_but_fixes_raises_no_alarm(columns):
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(1500, columns)), rng.normal(size=1500)
    for rest in 0, 1e-4 * noise, 1e-3 * noise, 0.01 * x[:, 0] ** 3:
        assert not len(alarms(x, x.sum(axis=1) + rest))


@pytest.mark.parametrize("size", [4, 8, 20, 1000])
def test_a_change_that_takes_the_earlier_values_out_of_range_cannot_hide(size):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(700, 2))
    y = signal.lfilter([1], [1, -0.7], x[:, 0] + rng.normal(size=700))
    assert 600 < alarms(x, y + size * y.std() * (np.arange(700) >= 600), lags=2)[0] < 660


@pytest.mark.filterwarnings("ignore:the detector raised")
def test_lags_quieten_a_time_series_and_still_find_a_change_in_its_law():
    x, y = series(np.random.default_rng(0), 3000, offset=0.8 * (np.arange(3000) >= 2500))
    assert len(alarms(x[:2500], y[:2500])) > 3
    (row,) = alarms(x, y, lags=2)
    assert 2500 < row < 2700


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({}, "pass conditional=True and lags=2"),
        ({"conditional": True, "lags": 1, "memory": 200}, "raise lags"),
    ],
)
def test_a_flood_of_alarms_warns_once_at_the_users_line(key, options, remedy):
    rng = np.random.default_rng(0)
    x, blocks = rng.normal(size=(2400, 2)), np.arange(2400) // 200
    y = np.where(blocks % 2, 5, -5) * x[:, 0] + rng.normal(size=2400)
    watcher = cdd_jax.DriftDetector(key, **{"memory": 100} | options)
    with pytest.warns(RuntimeWarning, match=remedy) as caught:
        watcher.scan(x, y)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        assert pickle.loads(pickle.dumps(watcher)).scan(x, y).sum() >= 10


@pytest.mark.parametrize("target", ["continuous", "categorical"])
def test_the_compiled_step_gathers_the_evidence_that_update_does(target):
    x, y = series(np.random.default_rng(0), 2900, offset=np.arange(2900) >= 2400)
    if target == "categorical":
        y = np.where(np.arange(2900) < 2400, 1, -1) * x[:, 0] > np.random.default_rng(1).normal(
            size=2900
        )
    watcher = detector(lags=2, target=target)
    start = watcher.init(2, classes=2 if target == "categorical" else None)
    # The detector numbers classes as they appear.
    rows = x, (y != y[0] if target == "categorical" else y)
    end, flags = jitted(lambda state: jax.lax.scan(watcher.step, state, rows))(start)
    np.testing.assert_array_equal(flags, watcher.scan(x, y))
    assert flags[2400:].sum() == flags.sum() == 1
    ours = watcher.__getstate__()["monitor.evidence"]
    np.testing.assert_allclose(np.log(end.monitor.evidence), np.log(ours), atol=0.05)


def test_a_compiled_scan_raises_and_describes_the_same_alarms(monkeypatch, compilations):
    x, noise = np.split(np.random.default_rng(0).normal(size=(1200, 3)), [2], axis=1)
    y = x[:, 0] + noise[:, 0] + 2 * (np.arange(1200) // 400)
    at_once, compiled = detector(lags=2), detector(lags=2)
    at_once.scan(x, y)
    monkeypatch.setattr("cdd_jax._drift.feeding._MOST_CONDITIONAL_ROWS_AT_ONCE", 500)
    compilations.clear()
    compiled.scan(x[:700], y[:700])
    compiled.scan(x[700:], y[700:])
    assert compilations
    assert len(at_once.alarms) == 2
    assert compiled.alarms == at_once.alarms


def test_a_detector_saved_in_float64_goes_on_quietly_in_float32(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(700, 2))
    y = 1.7e9 + 50 + x[:, 0] + rng.normal(size=700) + 2 * (np.arange(700) >= 600)
    with jax.enable_x64(True):
        watcher = detector()
        watcher.scan(x[:400], y[:400])
        watcher.save(tmp_path / "state")
    (row,) = np.flatnonzero(cdd_jax.DriftDetector.load(tmp_path / "state").scan(x[400:], y[400:]))
    assert 200 < row < 250


def test_memory_does_not_grow():
    watcher, sizes = detector(), []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        watcher.scan(rng.normal(size=(1500, 3)), rng.normal(size=1500))
        sizes.append(len(pickle.dumps(watcher)))
    assert len(set(sizes)) == 1


def test_too_many_lagged_columns_are_refused_at_once_and_nothing_is_lost():
    watcher = detector(lags=2, target="categorical")
    watcher.scan(np.zeros((32, 3)), np.arange(32))
    before = watcher.__getstate__()
    with pytest.raises(ValueError, match="room for 256 classes makes 521 inputs; the limit is 512"):
        watcher.update([0, 0, 0], 32)
    np.testing.assert_equal(watcher.__getstate__(), before)
    with pytest.raises(ValueError, match="makes 602 inputs"):
        detector(lags=2).init(200)


def test_permutations_are_still_accepted_and_change_nothing():
    x, y = series(np.random.default_rng(0), 600)
    np.testing.assert_array_equal(alarms(x, y, permutations=12_499), alarms(x, y))
