import contextlib
import functools
import itertools
import operator
import pickle
import sys
import types
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest

import reference
from cdd_experiments.baselines import pywhy
from cdd_experiments.experiment import Cell, Stored, UsageError
from cdd_experiments.methods import VARIANTS
from cdd_experiments.studies import benchmark
from cdd_experiments.studies.benchmark import (
    accuracy,
    command,
    floor,
    fresh,
    large,
    peers,
    probe,
    scaling,
    streaming,
    studies,
    subjects,
    timing,
    turns,
    ways,
)
from cdd_experiments.studies.benchmark.ratios import ratio


@pytest.fixture
def settings(configure):
    """Gives the benchmark's config, with some of its keys overridden."""

    def settings(*keys):
        return configure("experiment=benchmark", *(f"experiment.{k}" for k in keys))[0].experiment

    return settings


@pytest.fixture
def processes(monkeypatch):
    """Stands in for the fresh processes, and lists the method and the calls that each is sent."""
    started = []

    @contextlib.contextmanager
    def timer(method):
        calls = []
        started.append((method, calls))

        def timed(call):
            calls.append(pickle.loads(pickle.dumps(call)))
            seconds = {"kci": 4, "rcot": 0.5, "boosting": 0.25}.get(method, 1)
            memory = {"loaded_bytes": 0, "resident_bytes": 1e6 * len(calls), "peak_bytes": 9600}
            return {"method": method, "seconds": seconds, "compilations": 0, **memory}

        yield timed

    monkeypatch.setattr(fresh, "timer", timer)
    return started


def run_study(config, study):
    rows = [
        {**labels, **row}
        for labels in benchmark.cells(config)
        if labels["study"] == study
        for row in benchmark.run(config, Cell(labels, 0)).rows
    ]
    return benchmark.report(Stored(config, pd.DataFrame(rows), {})).text


def test_an_interval_covers_the_true_ratio():
    times = np.random.default_rng(0).lognormal(0, 0.3, (100, 2, 25))
    intervals = [ratio(3 * slow, fast).interval for slow, fast in times]
    assert 0.88 <= np.mean([low < 3 < high for low, high in intervals]) < 1


def test_pairing_removes_the_variation_between_tables():
    times = np.geomspace(0.01, 5, 40)
    assert str(ratio(times / 5, times, summary=np.sum, paired=True)) == "0.2 [0.2, 0.2]"
    low, high = ratio(times / 5, times, summary=np.sum).interval
    assert high > 2 * low


def test_one_time_gives_no_interval():
    assert ratio([6.0], [1.0, 2.0, 3.0]) == (3, None)


def test_first_calls_take_turns_with_kci_on_each_kind_of_input(settings, processes):
    config = settings("subjects=[marginal_test]", "first_calls.processes=2")
    text = run_study(config, "first_call")
    assert [method for method, _ in processes] == ["kci", "marginal_test"] * 6
    kinds = [np.ndarray, pd.DataFrame, jax.Array]
    for kind, (_, (call,)) in zip(kinds, processes[1:6:2], strict=True):
        assert isinstance(call.args[-1], kind)
    assert text.count("1 s; 0.25 [0.25, 0.25]") == 3


def test_every_method_gets_the_same_tables_and_no_shape_twice(settings, processes):
    sizes = "shapes={tables:8,rows:[10,11],columns:[1,2]}"
    text = run_study(settings("subjects=[conditional_divergence]", "peers=[kci]", sizes), "shapes")
    ours, kci = ([call.args[-4:] for call in calls] for _, calls in processes)
    np.testing.assert_equal(ours, kci)
    assert len({(x1.shape, x2.shape) for x1, _, x2, _ in ours}) == 8
    assert "| 8 s | 0.25 [0.25, 0.25] | 0 | 1 MB | 2 MB | 4 MB | 6 MB | 8 MB |" in text


def test_too_few_shapes_for_the_tables_are_refused(settings):
    with pytest.raises(UsageError, match="allow 8 shapes, for 9 tables"):
        settings("shapes={tables:9,rows:[10,11],columns:[1,2]}")


@pytest.mark.parametrize(("study", "absent"), [("first_call", "KCI"), ("shapes", "the rivals")])
def test_a_run_without_kci_says_so(settings, processes, monkeypatch, study, absent):
    config = settings("subjects=[select_features]", "peers=[kci]", "shapes.tables=2")
    monkeypatch.setitem(sys.modules, "causallearn", None)
    assert f"leaves out {absent}" in run_study(config, study)
    assert {method for method, _ in processes} == {"select_features"}


@pytest.mark.slow
def test_a_fresh_process_counts_compilations_and_lacks_the_experiments():
    on_numpy, on_jax = (functools.partial(operator.neg, xp.ones(3)) for xp in (np, jnp))
    check = "import sys; assert not {'cdd_experiments', 'pandas'} & sys.modules.keys()"
    rows = fresh.timings("negation", [on_numpy, on_jax, on_jax, functools.partial(exec, check)])
    assert [row["compilations"] for row in rows] == [0, 1, 0, 0]


def test_a_fresh_process_keeps_bytecode_where_the_shell_forbids_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path))
    fresh.python("import", ["-c", "import colorsys"])
    assert list(tmp_path.rglob("colorsys.*.pyc"))


def test_a_failed_process_gives_one_line():
    with pytest.raises(UsageError, match=r"timed sine ended with 1\. ValueError: too large$"):
        fresh.python("sine", ["-c", "raise ValueError('too large')"])


def test_a_failed_call_names_its_own_process_among_several(monkeypatch):
    monkeypatch.setattr(fresh, "_PACKAGES", {"first": "math", "second": "math"})
    with (
        pytest.raises(UsageError, match=r"timed first ended with 1\. ZeroDivisionError"),
        fresh.timer("first") as failing,
        fresh.timer("second"),
    ):
        failing(functools.partial(operator.truediv, 1, 0))


def test_the_timed_commands_are_valid_and_name_one_run(configure, tmp_path):
    commands = command.commands(Cell({"rows": 30, "p": 2}, 0), tmp_path)
    (job, compare), (_, redraw) = (configure(*overrides) for overrides in commands.values())
    assert job.module.read(job.experiment, False, 0).x.shape == (60, 2)
    assert redraw.redraw == compare.run_dir


def test_a_size_past_a_limit_of_the_library_gives_one_line(settings):
    labels = {"study": "speed", "p": 600, "rows": 10, "permutations": 5}
    config = settings().model_copy(update={"variants": []})
    with pytest.raises(UsageError, match=r"600 columns of x; the limit is"):
        studies.measure(config, Cell(labels, 0))


def test_a_turn_waits_until_the_work_left_by_the_last_call_ends(monkeypatch):
    busy_pauses, events = 3, []

    def process_time():
        return min(events.count("pause"), busy_pauses)

    clock = types.SimpleNamespace(process_time=process_time, sleep=lambda _: events.append("pause"))
    monkeypatch.setattr(probe, "time", clock)
    times = iter([0.3, 0.09, 0.05, 0.04, 7])
    monkeypatch.setattr(turns, "seconds", lambda _: events.append("call") or next(times))
    assert turns.seconds_in_turn(None) == 0.05
    assert events == ["pause"] * (busy_pauses + 1) + ["call"] * 4
    assert turns.seconds_in_turn(None) == 7


def assert_shuffled_turns(processes, methods, count):
    orders = np.reshape([method for method, _ in processes], (count, -1)).tolist()
    assert [sorted(order) for order in orders] == [sorted(methods)] * count
    assert any(order != orders[0] for order in orders)


def test_ours_and_the_rivals_share_each_slow_spell(settings, processes, monkeypatch):
    """The machine slows down from turn to turn, and every ratio stays where it was."""
    config = settings(
        "peers=[rcot,kci]",
        "variants=[vn_correntropy]",
        "subjects=[conditional_test]",
        "repeats=4",
        "dimensions=[3]",
        "pywhy=null",
    ).model_copy(update={"null_runs": {"rcot": 4}})
    costs, calls = {"rcot": 2, "kci": 16}, itertools.count()

    def prepared(method, *_):
        return functools.partial(float, costs.get(method, 8)), ()

    for module in peers, subjects:
        monkeypatch.setattr(module, "prepared", prepared)
    monkeypatch.setattr(peers, "compiled", lambda _: (lambda: 1, 5))
    monkeypatch.setattr(peers, "workload", lambda *_: subjects.Workload(lambda: 1, 100, 1))
    monkeypatch.setattr(floor, "workload", lambda *_: (subjects.Workload(lambda: 1, 0.5), 1e9))
    # Three calls of ours, two rivals, three forms of Eq. 9 and the floor make one turn.
    monkeypatch.setattr(peers, "seconds_in_turn", lambda call: call() * (1 + next(calls) // 9))
    labels = {"study": "speed", "p": 3, "rows": 10, "permutations": 5}
    out_of_turn = {"method": "pywhy", "seconds": 100}
    measured = [*peers.measure(config, Cell(labels, 0)), out_of_turn]
    rows = pd.DataFrame(labels | row for row in measured)
    text = benchmark.report(Stored(config, rows, {})).text
    assert "the median of 4 turns, in one loop" in text
    ours = "| 3 | conditional_test, direct |"
    assert f"| Later calls {ours} 4 [4, 4] | 0.5 [0.5, 0.5] |" in text
    assert f"| First call {ours} 2 [2, 2] | 0.25 [0.25, 0.25] |" in text
    assert "| 3 | conditional_test, jitted | 7.5 s | 2.5 s |" in text
    assert "| 3 | RCoT | 500 ms | 5 s | 0.00 [0.00, 0.49] of 4 |" in text
    assert "| vN(C), jitted | 2.5 s | 5 s | 100 [100, 100] | 2 [2, 2] |" in text
    assert_shuffled_turns(processes, ["conditional_test", "rcot", "kci"], 5)


def test_long_tables_take_turns_with_the_trees(settings, processes):
    functions = "[binned_permutation_test,conditional_effect]"
    config = settings("bins=8", f"large=[{{rows:50,columns:2,turns:2,functions:{functions}}}]")
    text = run_study(config, "large")
    assert_shuffled_turns(processes, [*config.large[0].functions, large.BOOSTING], 2)
    (binned,), (effect,), (trees,) = (calls for _, calls in processes[:3])
    assert binned.keywords["bins"] == 8
    np.testing.assert_equal(trees.args[0], np.vstack(effect.args[1::2]))
    # The data are 100 rows of 3 doubles, a quarter of the stand-in's peak.
    assert "(bins=8)` | 2 | 1 s | 4 [4, 4] | 0 | 0.00 GB | 0.00 GB | 4.0 |" in text


def test_compilation_is_reported_only_where_it_happens():
    on_numpy = timing.timing("sine", functools.partial(np.sin, np.ones(3)))
    on_jax = timing.timing("sine", functools.partial(jax.jit(lambda x: x + 1), np.ones(3)))
    assert (on_numpy["compilations"], on_numpy["compile_seconds"]) == (0, 0)
    assert on_jax["compilations"] == 1


@pytest.mark.parametrize(("power", "verdict"), [(1, "reproduced"), (4, "not reproduced")])
def test_the_papers_orders_follow_the_rows(settings, power, verdict):
    config = settings()
    shared = {"rows": 500, "p": 30, "permutations": 500, "compile_seconds": 1, "peak_bytes": 1e9}
    rows = [
        shared | {"varied": varied, "method": method, "way": "", varied: size, "seconds": time}
        for (varied, method), sizes in config.scalings().items()
        for size in sizes
        for time in [float(size) ** power] * 2
    ]
    claims = scaling.report(config, pd.DataFrame(rows)).claims
    assert [claim.verdict for claim in claims] == [verdict] * 2


def test_the_sizes_of_a_curve_take_turns(settings, monkeypatch):
    config, order = settings("direct_rows=[30,10]"), []

    def workload(method, point, samples):
        return lambda: order.append(len(samples[0])) or len(samples[0]), 2, 0

    monkeypatch.setattr(scaling, "workload", workload)
    monkeypatch.setattr(turns, "seconds_in_turn", lambda call: call())
    labels = {"varied": "rows", "method": "eq9_broadcast", "rows": 500, "p": 3}
    rows = pd.DataFrame(scaling.measure(config, Cell(labels, 0)))
    assert order == [10, 30] * (1 + config.scaling_repeats)
    assert rows.groupby("rows")["seconds"].median().to_dict() == {10: 20, 30: 60}


def test_the_drift_schemes_take_turns_in_each_way_of_feeding(settings, processes, monkeypatch):
    config = settings("streaming_columns=[2]", "streaming_rows=100", "streams=2")
    times = iter(range(1, 99))
    monkeypatch.setattr(streaming, "seconds", lambda call: next(times))
    (labels,) = (cell for cell in benchmark.cells(config) if cell["study"] == "streaming")
    rows = pd.DataFrame(labels | row for row in streaming.measure(config, Cell(labels, 0)))
    # After four calls to warm up, the default's updates take 5 s and 11 s, the other's 8 and 14.
    assert "| 2 | `update` | 12 | 9 | 0.727 [" in streaming.report(config, rows).text
    assert [method for method, _ in processes] == ["default", "conditional"] * 2


def test_a_run_that_stored_no_ways_is_called_neither_direct_nor_jitted():
    rows = pd.DataFrame({"method": ["vn_correntropy", "kci"]})
    assert list(ways.labelled_rows(Stored(None, rows, {}))["way"]) == ["compiled", ""]


def test_a_nan_shows_as_the_worst_error(settings):
    labels = {"p": 3, "method": "vn_correntropy", "way": "direct"}
    rows = pd.DataFrame({**labels, "error": [1e-6, np.nan]})
    assert "| 3 | direct | inf |" in accuracy.report(settings(), rows).text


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
