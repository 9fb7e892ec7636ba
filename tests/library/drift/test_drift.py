"""Compiling is the cost here, so most tests share one shape and one of three settings."""

import pickle
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import cdd_jax

SCHEMES = {
    "default": {"memory": 100},
    "conditional": {"conditional": True, "memory": 200, "false_alarm_interval": 8000},
    "paper": {"window": 40, "false_alarm_interval": 5000, "matrix": "covariance"},
}
CHANGE = 300


def detector(scheme="default", **options):
    return cdd_jax.DriftDetector(jax.random.key(0), **SCHEMES[scheme] | options)


def stream(seed=0, slope=-1, shift=0, rows=600):
    rng = np.random.default_rng(seed)
    later = np.arange(rows) >= CHANGE
    x = rng.normal(size=(rows, 2)) + shift * later[:, None]
    return x, np.where(later, slope, 1) * x.sum(axis=1) + rng.normal(size=rows) / 2


def fed(watcher, x, y):
    alarms = []
    for row in zip(x, y, strict=True):
        watcher.update(*row)
        alarms.append(watcher.drift_detected)
    return np.array(alarms)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_one_change_gives_one_alarm_however_the_rows_arrive(scheme):
    x, y = stream()
    alarms = detector(scheme).scan(x, y)
    (row,) = np.flatnonzero(alarms)
    assert CHANGE <= row < CHANGE + 60
    np.testing.assert_array_equal(fed(detector(scheme), x, y), alarms)
    watcher = detector(scheme)
    parts = [watcher.scan(x[a:b], y[a:b]) for a, b in [(0, 7), (7, 7), (7, 301), (301, 600)]]
    np.testing.assert_array_equal(np.concatenate(parts), alarms)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_update_compiles_nothing(scheme, compilations):
    watcher = detector(scheme, target="categorical")
    x, y = stream(rows=340)
    compilations.clear()
    assert fed(watcher, x, np.digitize(y, [-1, 1])).any()
    assert not compilations


def test_the_pure_step_alarms_alike_and_skips_bad_rows():
    x, y = stream()
    start = detector().init(2)
    rows = np.insert(x, [50, 50], [[np.nan, 0], [0, np.inf]], 0), np.insert(y, [50, 50], 0)
    end, alarms = jax.lax.scan(cdd_jax.DriftDetector.step, start, rows)
    np.testing.assert_array_equal(np.delete(alarms, [50, 51]), detector().scan(x, y))
    assert end.skipped == 2
    assert jax.tree.map(np.shape, jax.tree.leaves(end)) == jax.tree.map(
        np.shape, jax.tree.leaves(start)
    )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_restored_detector_goes_on_as_the_original(scheme, tmp_path):
    x, y = stream()
    expected = detector(scheme).scan(x, y)
    watcher = detector(scheme)
    watcher.scan(x[:303], y[:303])
    watcher.save(tmp_path / "state")
    for copy in cdd_jax.DriftDetector.load(tmp_path / "state"), pickle.loads(pickle.dumps(watcher)):
        np.testing.assert_array_equal(copy.scan(x[303:], y[303:]), expected[303:])
        assert copy.alarms[0].row == expected.argmax()
    assert [path.name for path in tmp_path.iterdir()] == ["state"]


def labelled(x, y):
    return pd.DataFrame(x, columns=["a", "b"]), np.where(y > 0, "high", "low")


def test_a_detector_saved_in_format_1_still_loads():
    """It had seen the 300 rows before the change, without which no alarm could follow."""
    x, y = labelled(*stream())
    watcher = cdd_jax.DriftDetector.load(Path(__file__).with_name("detector_format_1.npz"))
    (row,) = np.flatnonzero(watcher.scan(x[CHANGE:][["b", "a"]], y[CHANGE:]))
    assert row < 30
    with pytest.raises(ValueError, match=r"lacks \['b'\]"):
        watcher.update({"a": 1, "c": 2}, "low")


def test_a_detector_and_a_state_pickled_by_release_0_1_0_go_on_as_they_would_have():
    """Both had seen the 300 rows before the change, and that release alarmed 7 rows after it."""
    rows = tuple(part[CHANGE:] for part in stream())
    path = Path(__file__).with_name("detector_and_state_0.1.0.pickle")
    watcher, state = pickle.loads(path.read_bytes())
    assert np.flatnonzero(watcher.scan(*rows)).tolist() == [7]
    assert np.flatnonzero(jax.lax.scan(watcher.step, state, rows)[1]).tolist() == [7]


def test_a_conditional_detector_of_release_0_1_0_keeps_its_rows_and_goes_on_watching(tmp_path):
    """All three had seen the 300 rows before the change, and that release alarmed 19 after it."""
    (x, y), saved = stream(), Path(__file__).with_name("conditional_format_1.npz")
    pickled, state = pickle.loads(
        saved.with_name("conditional_and_state_0.1.0.pickle").read_bytes()
    )
    flags = jax.lax.scan(pickled.step, state, (x[CHANGE:], y[CHANGE:]))[1]
    loaded = cdd_jax.DriftDetector.load(saved)
    np.testing.assert_array_equal(loaded.__getstate__()["rows"], np.load(saved)["rows"])
    loaded.save(tmp_path / "format_2")
    for watcher in loaded, pickled, cdd_jax.DriftDetector.load(tmp_path / "format_2"):
        later = pd.DataFrame(x[CHANGE:], columns=["a", "b"])[["b", "a"]]
        np.testing.assert_array_equal(watcher.scan(later, y[CHANGE:]), flags)
        (alarm,) = watcher.alarms
        # Its 200 rows in memory are counted from 0.
        assert alarm.start == pytest.approx(200, abs=4)
        assert alarm.row < 240
        assert set(alarm.columns) == {"a", "b"}


def test_a_detector_saved_in_format_2_still_loads():
    """With lags, it had alarmed once, and had seen 270 rows since and 10 of a second change."""
    watcher = cdd_jax.DriftDetector.load(Path(__file__).with_name("detector_format_2.npz"))
    watcher.scan(*stream(seed=1, rows=30))
    assert [alarm.start for alarm in watcher.alarms] == pytest.approx([300, 600], abs=4)


def test_a_damaged_file_is_named(tmp_path):
    path = tmp_path / "state"
    detector().save(path)
    for content in path.read_bytes()[:200], b"", b"x,y\n1,2\n":
        path.write_bytes(content)
        with pytest.raises(ValueError, match="state is damaged"):
            cdd_jax.DriftDetector.load(path)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, np.nan], 0, "x has nan"),
        ([1, 2], np.inf, "y has inf"),
        ([1, 2, 3], 0, "x has 3 columns, and earlier rows had 2"),
        ([1, "two"], 0, "x "),
        ([1, 2], None, "y "),
        ([[1, 2], [3, 4]], 0, "update takes one row"),
        (np.ma.masked_equal([1, -999], -999), 0, "x has nan"),
        ([1, 10**400], 0, "x is not a table of numbers"),
        ([1, 1e38], 0, "rescale that column"),
    ],
)
def test_a_bad_row_raises_and_changes_nothing(x, y, message):
    watcher = detector()
    watcher.scan(*stream(rows=30))
    before = watcher.__getstate__()
    with pytest.raises(ValueError, match=message):
        watcher.update(x, y)
    np.testing.assert_equal(watcher.__getstate__(), before)


def test_a_scan_with_a_bad_row_takes_none():
    x, y = stream()
    watcher, spoilt = detector(), x.copy()
    spoilt[599, 1] = np.nan
    with pytest.raises(ValueError, match="row 599, column 1"):
        watcher.scan(spoilt, y)
    np.testing.assert_array_equal(watcher.scan(x, y), detector().scan(x, y))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"false_alarm_interval": 0}, "false_alarm_interval"),
        ({"memory": 10}, "memory is 10; it must be 50 to 4096"),
        ({"stride": 500}, "stride is 500"),
        ({"window": 50, "conditional": True}, "conditional does not go with window"),
        ({"divergence": "logdet"}, "also pass a window"),
        ({"permutations": 99}, "draws none"),
        ({"lags": 2}, "also pass conditional=True"),
        ({"lags": 1.5, "conditional": True}, "lags is 1.5; it must be a number of earlier rows"),
        ({"lags": 30, "conditional": True, "memory": 100}, "lower it or raise memory"),
        ({"window": 7}, "too few splits"),
        ({"window": 50, "permutations": 99}, "pass at least 4999"),
        ({"window": 50, "false_alarm_interval": 1e12}, "the limit is 1,000,000"),
    ],
)
def test_bad_settings_are_named(key, options, message):
    with pytest.raises(ValueError, match=message):
        cdd_jax.DriftDetector(key, **options)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_units_and_offsets_change_nothing(scheme):
    x, y = stream()
    rescaled = detector(scheme).scan(x * [1e-6, 1e6] + [0, 1e9], y + 1e9)
    np.testing.assert_array_equal(rescaled, detector(scheme).scan(x, y))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_singular_streams_are_ordinary(scheme):
    x, _ = stream()
    twice, flips = x[:, [0, 0]], np.where(np.arange(600) < CHANGE, 1, -1)
    assert not detector(scheme).scan(np.ones((600, 2)), np.zeros(600)).any()
    assert not detector(scheme).scan(twice, x[:, 0]).any()
    assert CHANGE <= detector(scheme).scan(twice, flips * x[:, 0]).argmax() < CHANGE + 60


def test_classes_may_appear_at_any_time_and_later_rows_change_nothing():
    x, y = stream(slope=1, rows=900)
    rows = np.arange(900)
    labels = np.where((rows < CHANGE) | (y < 0), "low", np.where(rows < 600, "high", "new"))
    alarms = detector(target="categorical").scan(x, labels)
    assert (np.flatnonzero(alarms) // 50).tolist() == [6, 12]
    np.testing.assert_array_equal(fed(detector(target="categorical"), x, labels), alarms)


def test_named_columns_match_by_name():
    x, y = labelled(*stream())
    rows = [dict(sorted(row.items(), reverse=i % 2)) for i, row in enumerate(x.to_dict("records"))]
    alarms = detector(target="categorical").scan(x, y)
    assert alarms.sum() == 1
    np.testing.assert_array_equal(fed(detector(target="categorical"), rows, y), alarms)


def test_names_count_from_the_first_row_that_has_them():
    watcher = detector()
    watcher.scan(*stream(rows=3))
    watcher.update({"a": 1, "b": 2}, 0)
    watcher.update({"b": 2, "a": 1}, 0)
    assert watcher.__getstate__()["rows"][3:5].tolist() == [[1, 2, 0]] * 2
    assert not len(watcher.scan([], []))


def test_frames_of_any_library_match_by_name_in_x_and_y(tmp_path):
    watcher = detector()
    watcher.scan(pd.DataFrame({"a": [1], "b": [2]}), pd.DataFrame({"u": [3], "v": [4]}))
    watcher.save(tmp_path / "state")
    watcher = cdd_jax.DriftDetector.load(tmp_path / "state")
    watcher.scan(pa.table({"b": [2], "a": [1]}), pa.table({"v": [4], "u": [3]}))
    watcher.update(pd.Series({"b": 2, "a": 1}), pd.Series({"v": 4, "u": 3}))
    assert watcher.__getstate__()["rows"][:3].tolist() == [[1, 2, 3, 4]] * 3
    with pytest.raises(ValueError, match="'v' is in both but in different positions"):
        watcher.update([1, 2], {"v": 4, "w": 3})


def test_a_y_sorted_apart_from_x_warns_at_the_users_line():
    x, y = stream(rows=30)
    with pytest.warns(UserWarning, match="indexes of x and y hold the same labels") as caught:
        detector().scan(pd.DataFrame(x), pd.Series(y).sort_values())
    assert [warning.filename for warning in caught] == [__file__]


def test_a_name_that_cannot_be_saved_is_shown(tmp_path):
    x, y = stream(rows=30)
    watcher = detector()
    watcher.scan(pd.DataFrame(x, columns=pd.date_range("2020", periods=2)), y)
    with pytest.raises(ValueError, match=r"Timestamp\('2020-01-01.*rename\(columns=str\)"):
        watcher.save(tmp_path / "state")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("row", [({"a": 1.0, "b": 2.0}, 0.0), {"x": [1.0, 2.0], "y": 0.0}])
def test_step_says_why_it_takes_no_dict(row):
    with pytest.raises(ValueError, match="cannot take a dict"):
        cdd_jax.DriftDetector.step(detector().init(2), row)


def test_labels_may_be_jax_scalars_or_bytes():
    x, y = stream()
    expected = detector(target="categorical").scan(x, y > 0)
    labels = jax.numpy.asarray(y > 0, int)
    np.testing.assert_array_equal(fed(detector(target="categorical"), x, labels), expected)
    watcher, labels = detector(target="categorical"), np.where(y > 0, b"\xff", b"low")
    watcher.scan(x[:299], labels[:299])
    copy = pickle.loads(pickle.dumps(watcher))
    np.testing.assert_array_equal(copy.scan(x[299:], labels[299:]), expected[299:])


@pytest.mark.parametrize("column", [0, 2])
def test_outliers_neither_alarm_nor_hide_a_change(column):
    for seed in range(5):
        rows = np.column_stack(stream(seed))
        rows[[270, 291], column] = -999, 1e9
        (row,) = np.flatnonzero(detector().scan(rows[:, :2], rows[:, 2]))
        assert CHANGE <= row < CHANGE + 60


def test_only_the_conditional_scheme_ignores_a_change_in_x():
    streams = [stream(seed, slope=1, shift=1) for seed in range(5)]
    assert all(
        detector(memory=200, false_alarm_interval=8000).scan(*rows).any() for rows in streams
    )
    assert not any(detector("conditional").scan(*rows).any() for rows in streams)


@pytest.mark.filterwarnings("ignore:the detector raised")
def test_false_alarms_are_as_rare_as_asked_even_with_heavy_tails():
    x, y = np.split(np.random.default_rng(0).standard_cauchy((15_000, 3)), [2], axis=1)
    # The guarantee allows 50 on average, but Ville's inequality and the union bound leave slack.
    assert 5 <= detector(false_alarm_interval=300).scan(x, y).sum() <= 25
    # Algorithm 1 is exact, so 10% of its checks alarm, with a standard error of 1.6%.
    alarms = detector("paper", stride=40, false_alarm_interval=400).scan(x, y).sum()
    checks = len(x) // 40 - 1 - alarms
    assert 0.06 < alarms / checks < 0.14
