"""Samples with too many rows to hold every function of x. Most tests lower that limit."""

import functools
import tracemalloc

import jax
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import cdd_jax
from cdd_jax._arrays import passes, progress
from cdd_jax._conditional import flips, rows
from helpers import two_samples

KEY = jax.random.key(0)


@pytest.fixture
def in_blocks(monkeypatch):
    """Returns a function that makes one call as if its rows were many."""

    def call(function, *arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr(rows, "MOST_HELD", 100)
            return jax.device_get(function(*arguments, **options))

    return call


def shifted(seed=0, sizes=(2000, 2000), columns=2):
    """p(x) moves, and y = x_0 + x_1^2 + noise in both samples."""
    rng = np.random.default_rng(seed)
    x1, x2 = rng.normal(size=(sizes[0], columns)), rng.normal(0.4, 1, (sizes[1], columns))
    y1, y2 = (x[:, 0] + x[:, 1] ** 2 + rng.normal(size=len(x)) for x in (x1, x2))
    return x1, y1, x2, y2


def options_for(case):
    x1, y1, x2, y2 = shifted()
    y2, rng, options = y2 + 0.1, np.random.default_rng(1), {}
    if case == "classes":
        y1, y2, options = (
            np.digitize(y1, [0, 2]),
            np.digitize(y2, [0, 2]),
            {"target": "categorical"},
        )
    if case in ("few groups", "many groups"):
        size = 50 if case == "few groups" else 2
        groups = np.arange(4000).reshape(2, -1) // size
        y1, y2 = [y1, y2] + rng.normal(size=4000)[groups] / 2
        options = {"groups": groups}
    if case == "scaled":
        y2 = 1.5 * y2
    if case == "frames":
        x1, x2 = (
            pd.DataFrame({"a": np.where(x[:, 0] > 2, np.nan, x[:, 0]), "b": x[:, 1], "c": colours})
            for x, colours in zip((x1, x2), rng.choice([*"RGB"], (2, 2000)), strict=True)
        )
        options = {"missing": "keep", "where": rng.random((2, 2000)) < 0.9}
    return (KEY, x1, y1, x2, y2), options


CASES = ["plain", "classes", "few groups", "many groups", "frames"]


@pytest.mark.parametrize("case", CASES)
def test_blocks_give_the_test_of_the_whole_rows(in_blocks, case):
    arguments, options = options_for(case)
    found = in_blocks(cdd_jax.conditional_test, *arguments, **options)
    whole = cdd_jax.conditional_test(*arguments, **options)
    assert found.statistic == pytest.approx(float(whole.statistic), rel=0.1)
    assert np.nanmean(np.abs(found.propensities - whole.propensities)) < 0.005
    assert np.nanmean(np.abs(found.residuals - whole.residuals)) < 0.05
    assert stats.ks_2samp(found.null_distribution, whole.null_distribution).pvalue > 0.001


@pytest.mark.parametrize("case", [*CASES, "scaled"])
def test_blocks_give_the_effect_of_the_whole_rows(in_blocks, case):
    arguments, options = options_for(case)
    options["by"] = [np.arange(2000) < 40] * 2 if case == "plain" else None
    found = in_blocks(cdd_jax.conditional_effect, *arguments, **options)
    whole = cdd_jax.conditional_effect(*arguments, **options)
    pairs = [
        (found, whole),
        *(zip(found.segments, whole.segments, strict=True) if options["by"] else []),
    ]
    for one, other in pairs:
        for name in "shift", "spread", "size", "from_inputs":
            mine, theirs = (np.array(jax.tree.leaves(getattr(e, name))) for e in (one, other))
            np.testing.assert_allclose(mine, theirs, atol=0.1 * np.nan_to_num(np.ptp(theirs)))


def test_blocks_name_the_odd_one_among_many_samples(in_blocks):
    x1, y1, x2, y2 = shifted(sizes=(3000, 1500))
    samples = [(x1[::2], y1[::2]), (x2, y2), (x1[1::2], y1[1::2] + 0.3)]
    found = in_blocks(cdd_jax.conditional_ksample_test, KEY, samples, permutations=99)
    assert (found.sample_pvalues <= 0.05).tolist() == [False, False, True]


def test_a_flip_moves_the_contrasts_of_all_samples_together(in_blocks):
    x1, y1, x2, y2 = shifted()
    call = functools.partial(cdd_jax.conditional_ksample_test, KEY, permutations=999)
    samples = [(x1[:1000], y1[:1000]), (x1[1000:], y1[1000:]), (x2, y2)]
    found, whole = in_blocks(call, samples), call(samples)
    assert stats.ks_2samp(found.null_distribution, whole.null_distribution).pvalue > 0.001


def test_the_order_of_the_rows_does_not_change_the_null_distribution(in_blocks):
    x1, y1, x2, y2 = shifted()
    one, other = np.argsort(y1 - x1[:, 0] - x1[:, 1] ** 2), np.argsort(y2)
    found = in_blocks(cdd_jax.conditional_test, KEY, x1[one], y1[one], x2[other], y2[other])
    whole = cdd_jax.conditional_test(KEY, x1, y1, x2, y2)
    assert stats.ks_2samp(found.null_distribution, whole.null_distribution).pvalue > 0.001


@pytest.mark.parametrize("case", ["known", "small sample", "rare class"])
def test_each_label_is_redrawn_where_flips_would_not_do(in_blocks, monkeypatch, case):
    x1, y1, x2, y2 = two_samples(rows=(3000, 40 if case == "small sample" else 900), columns=1)
    options = {"propensities": np.full(3900, 9 / 39)} if case == "known" else {}
    if case == "rare class":
        y1, y2, options = y1 > 4.3, y2 > 4.3, {"target": "categorical"}
    monkeypatch.delattr(flips.Flips, "change_in_squares")
    found = in_blocks(cdd_jax.conditional_test, KEY, x1, y1, x2, y2, permutations=99, **options)
    whole = cdd_jax.conditional_test(KEY, x1, y1, x2, y2, permutations=99, **options)
    assert np.corrcoef(found.null_distribution, whole.null_distribution)[0, 1] > 0.8


def test_a_small_sample_that_lies_in_one_region_gets_its_propensities(in_blocks):
    """Newton's first step overshoots here."""
    x1, y1, x2, y2 = two_samples(rows=(6000, 100), columns=1)
    found = in_blocks(cdd_jax.conditional_test, KEY, x1, y1, x2 + 2, y2 + 2, permutations=1)
    true = special.expit(2 * np.r_[x1, x2 + 2][:, 0] - 2 + np.log(1 / 60))
    assert np.abs(found.propensities - true).mean() < 0.005


def test_a_level_that_the_pilot_misses_is_still_fitted(in_blocks, monkeypatch):
    monkeypatch.setattr(rows, "_PILOT_ROWS", 64)
    x1, y1, x2, y2 = shifted()
    rare = np.zeros((2, 2000))
    rare[0, :2], rare[1, :10] = 1, 1
    samples = np.c_[x1, rare[0]], y1 + 1000 * rare[0], np.c_[x2, rare[1]], y2 + 1000 * rare[1]
    shift = in_blocks(cdd_jax.conditional_effect, KEY, *samples).shift
    assert -0.2 < shift.low < 0 < shift.high < 0.2


@pytest.mark.parametrize("y", ["constant", "exactly linear", "copied"])
def test_constant_duplicated_and_outlying_columns_are_ordinary(in_blocks, y):
    x1, y1, x2, _ = shifted()
    x1, x2 = (np.c_[x, x[:, 0], np.ones(2000)] for x in (x1, x2))
    x1[3, 1] = 1e9
    samples = {
        "constant": (x1, np.ones(2000), x2, np.ones(2000)),
        "exactly linear": (x1, x1[:, 0], x2, x2[:, 0]),
        "copied": (x1, y1, x1, y1),
    }
    result = in_blocks(cdd_jax.conditional_test, KEY, *samples[y], permutations=99)
    assert result.pvalue == 1
    assert all(np.isfinite(values).all() for values in jax.tree.leaves(result))


def test_samples_that_do_not_overlap_warn_and_are_not_rejected(in_blocks):
    x1, y1, x2, y2 = two_samples()
    with pytest.warns(RuntimeWarning, match="overlap poorly"):
        assert in_blocks(cdd_jax.conditional_test, KEY, x1, y1, x2 + 10, y2 + 30).pvalue > 0.1


@pytest.mark.parametrize("function", [cdd_jax.conditional_test, cdd_jax.conditional_effect])
def test_compiled_blocks_agree_with_a_direct_call_and_refuse_a_nan(in_blocks, function):
    x1, y1, x2, y2 = (np.float32(part[:, 0] if part.ndim == 2 else part) for part in shifted())
    masks, compiled = np.arange(4000).reshape(2, -1) < 3700, jax.jit(function)
    found = in_blocks(compiled, KEY, x1, y1, x2, y2 + 0.1, where=masks)
    direct = in_blocks(function, KEY, x1, y1, x2, y2 + 0.1, where=masks)
    fields = ["statistic", "evidence"] if hasattr(found, "pvalue") else ["shift", "spread", "size"]
    for name in fields:
        mine, theirs = (np.hstack(jax.tree.leaves(getattr(r, name))) for r in (found, direct))
        np.testing.assert_allclose(mine, theirs, atol=0.02 * np.abs(theirs).max())
    y1[5] = np.nan
    assert np.isnan(compiled(KEY, x1, y1, x2, y2, where=masks).overlap)


def test_a_large_call_compiles_nothing_and_holds_few_values_for_each_row(monkeypatch, compilations):
    monkeypatch.setattr(passes, "_BYTES_CACHED", 0)
    monkeypatch.setattr(passes, "_VALUES_PER_BLOCK", 2**19)
    x1, y1, x2, y2 = shifted(sizes=(30_000, 30_000), columns=3)
    tracemalloc.start()
    result = cdd_jax.conditional_test(KEY, x1, y1, x2, y2 + 0.05 * x2[:, 2], permutations=99)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not compilations
    assert np.argmax(np.asarray(result.evidence.columns)) == 2
    assert float(result.pvalue) == pytest.approx(0.01)
    # The 400 functions of x would take 96 MB.
    assert peak < 60e6


@pytest.mark.parametrize(
    ("function", "size", "message"),
    [
        (cdd_jax.conditional_test, (5_000_001, 1, 1), "10,000,002 rows; the limit is 10,000,000"),
        (cdd_jax.conditional_effect, (5_000_000, 32, 1), "330,000,000 values .*; the limit"),
        (cdd_jax.conditional_test, (5_000_000, 1, 5), "50,000,000 values of y"),
        (lambda _, *samples: cdd_jax.adjusted_divergence(*samples), (500_001, 1, 1), "1,000,002 r"),
        (
            lambda key, x, y, *_: cdd_jax.conditional_ksample_test(key, [(x, y)] * 20),
            (300_000, 1, 1),
            "120,000,000 labels",
        ),
    ],
)
def test_too_many_rows_are_refused(function, size, message):
    x, y = (np.broadcast_to(0.0, (size[0], columns)) for columns in size[1:])
    with pytest.raises(ValueError, match=message):
        function(KEY, x, y, x, y)


@pytest.mark.parametrize("function", [cdd_jax.conditional_test, cdd_jax.conditional_effect])
def test_a_bar_shows_only_if_it_is_asked_for(in_blocks, monkeypatch, capsys, function):
    monkeypatch.setattr(progress, "DELAY", 0)
    samples = KEY, *shifted(sizes=(100, 100))
    quiet = in_blocks(function, *samples)
    assert not capsys.readouterr().err
    shown = in_blocks(function, *samples, progress=True)
    assert shown.overlap == quiet.overlap
    assert f"{function.__name__}:" in capsys.readouterr().err
    with pytest.raises(ValueError, match="progress is 'yes'; it must be False or True"):
        function(*samples, progress="yes")
