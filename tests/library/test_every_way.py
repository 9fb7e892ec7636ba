"""Every public function, called directly, under `jit` and under `vmap`.

The sizes are realistic and XLA optimises fully, because its CPU backend treats large arrays
differently from small ones: from 4,096 values up, for example, its `max` drops NaN.
"""

import dataclasses
import functools
import inspect
from collections.abc import Callable

import jax
import numpy as np
import pytest

import cdd_jax
from helpers import assert_trees_close, jitted, two_samples

ROWS, COLUMNS = (500, 600), 4


def samples(target, seed):
    x1, y1, x2, y2 = two_samples(seed, ROWS, COLUMNS, noise=1.05)
    encode = {
        "number": np.float32,
        "vector": lambda y: np.float32(np.c_[y, np.roll(y, 1)]),
        # They are floats, so that one can be NaN.
        "classes": lambda y: np.float32(7 * np.digitize(y, [0, 2])),
    }[target]
    return {"x1": np.float32(x1), "y1": encode(y1), "x2": np.float32(x2), "y2": encode(y2)}


@dataclasses.dataclass(frozen=True)
class Case:
    """A call whose arguments, which are all traced, are picked by name from `arguments`."""

    name: str
    function: Callable
    target: str = "number"

    def __str__(self):
        return f"{self.name}-{self.target}"

    def arguments(self, seed=0):
        data = samples(self.target, seed)
        a, b = (
            np.float32(np.cov(x.T)) for x in np.random.default_rng(seed).normal(size=(2, 300, 46))
        )
        data |= {"key": np.array([0, seed], np.uint32), "a": a, "b": b}
        data |= {f"groups{i}": np.float32(np.arange(n) // 7) for i, n in enumerate(ROWS, 1)}
        # This sample is odd, so the test of many samples goes on to a second round.
        other = samples("number", seed + 2)
        data |= {"x3": other["x1"], "y3": other["y1"] + 1}
        data |= {"width": np.float32(1 + seed), "ridge": np.float32(1e-3)}
        names = inspect.signature(self.function).parameters
        return {name: data[name] for name in names if name in data}

    @functools.cache  # noqa: B019
    def compiled(self, way):
        """Returns a function from a list of sets of arguments to the list of their results."""
        if way == "jit":
            call = jitted(self.function)
            return lambda pair: [jax.device_get(call(**arguments)) for arguments in pair]
        batched = jitted(jax.vmap(self.function))

        def call_both(pair):
            both = jax.device_get(batched(**jax.tree.map(lambda *parts: np.stack(parts), *pair)))
            return [jax.tree.map(lambda values, i=i: values[i], both) for i in range(2)]

        return call_both


def with_y(target):
    options = {"target": "categorical" if target == "classes" else "continuous"}

    def conditional_test(key, x1, y1, x2, y2, **more):
        result = cdd_jax.conditional_test(key, x1, y1, x2, y2, permutations=99, **options, **more)
        # Traced classes are followed by columns of zeros.
        if result.residuals.shape[1] == 32:
            result = dataclasses.replace(result, residuals=result.residuals[:, :3])
        return result

    def conditional_effect(key, x1, y1, x2, y2, **more):
        effect = cdd_jax.conditional_effect(key, x1, y1, x2, y2, **options, **more)
        # These stand for the rest, since a ratio may be NaN. Traced classes have 32 entries.
        parts = [(part.size, part.shift) for part in (effect, effect.segments[0])]
        return jax.tree.map(lambda values: values[:3] if values.size == 32 else values, parts)

    def permutation_test(key, x1, y1, x2, y2):
        return cdd_jax.permutation_test(key, x1, y1, x2, y2, permutations=99, **options)

    def conditional_divergence(x1, y1, x2, y2, width, ridge):
        return cdd_jax.conditional_divergence(x1, y1, x2, y2, width=width, ridge=ridge, **options)

    def pairwise_divergence(x1, y1, x2, y2):
        return cdd_jax.pairwise_divergence([(x1, y1), (x2, y2), (x1, y1)], **options)

    def adjusted_divergence(x1, y1, x2, y2):
        if target == "classes":
            tasks = [(x1, y1), (x2, y2), (x1, y1)]
            return cdd_jax.pairwise_divergence(tasks, adjusted=True, return_overlap=True, **options)
        return cdd_jax.adjusted_divergence(x1, y1, x2, y2, return_overlap=True, **options)

    def select_features(key, x2, y2, width):
        return cdd_jax.select_features(x2, y2, 3, width=width, key=key, **options)

    def alignment_loss(x1, y1, x2, y2):
        return cdd_jax.alignment_loss(x1, y1, x2, y2, **options)

    functions = (
        conditional_test,
        conditional_effect,
        permutation_test,
        conditional_divergence,
        pairwise_divergence,
        adjusted_divergence,
        select_features,
        alignment_loss,
    )
    # Compiling is slow, so one of each function's targets also stands for its `groups`.
    grouped = {"vector": conditional_test, "classes": conditional_effect}.get(target)
    return [Case(f.__name__, with_groups(f) if f is grouped else f, target) for f in functions]


def with_groups(function):
    def call(key, x1, y1, x2, y2, groups1, groups2):
        return function(key, x1, y1, x2, y2, groups=(groups1, groups2))

    return call


def ksample_test(key, x1, y1, x2, y2, x3, y3):
    return cdd_jax.conditional_ksample_test(key, [(x1, y1), (x2, y2), (x3, y3)], permutations=99)


CASES = [
    *with_y("number"),
    *with_y("vector"),
    *with_y("classes"),
    Case("conditional_ksample_test", ksample_test),
    Case(
        "marginal_test",
        lambda key, x1, x2, width, ridge: cdd_jax.marginal_test(
            key, x1, x2, width=width, ridge=ridge
        ),
    ),
    Case(
        "marginal_divergence", lambda x1, x2: cdd_jax.marginal_divergence(x1, x2, standardize=False)
    ),
    Case("correntropy_matrix", lambda x2, width: cdd_jax.correntropy_matrix(x2, width)),
    Case("covariance_matrix", lambda x2: cdd_jax.covariance_matrix(x2)),
    Case("silverman_width", lambda x2: cdd_jax.silverman_width(x2)),
    Case("von_neumann_divergence", cdd_jax.von_neumann_divergence),
    Case("logdet_divergence", cdd_jax.logdet_divergence),
    Case("prior_loss", lambda key, x1, x2: cdd_jax.prior_loss(key, x1, x2)),
]
each_case = pytest.mark.parametrize("case", CASES, ids=str)
each_way = pytest.mark.parametrize("way", ["jit", "vmap"])


def spoilt(arguments):
    """Yields the name of each argument with a bad value, and the arguments with that in place."""
    for name, value in arguments.items():
        if name == "key":
            continue
        scalars = {"width": [0, -1], "ridge": [-1]}.get(name, [])
        for bad in np.nan, np.inf, -np.inf, *scalars:
            changed = np.array(value)
            changed.flat[changed.size // 3] = bad
            yield name, arguments | {name: changed}


def numbers_in(result):
    """Returns what a user would read as an answer."""
    if isinstance(result, cdd_jax.PermutationResult):
        return [result.statistic, result.pvalue, result.null_distribution, result.width_pvalue]
    return [result.scores] if isinstance(result, cdd_jax.Selection) else jax.tree.leaves(result)


def test_every_public_function_has_a_case():
    public = {name for name in cdd_jax.__all__ if inspect.isfunction(getattr(cdd_jax, name))}
    assert {case.name for case in CASES} == public


SLOW_TO_COMPILE = [
    "adjusted_divergence",
    "alignment_loss",
    "conditional_effect",
    "conditional_ksample_test",
]


def ways_of(case):
    """Compiling is slow, so some pairs of a function and a rarer target go one way only."""
    if case.name in SLOW_TO_COMPILE:
        return {"number": ["vmap"], "vector": [], "classes": ["jit"]}[case.target]
    if case.target == "number":
        return ["jit", "vmap"]
    return ["vmap"] if case.target == "vector" else ["jit"]


@pytest.mark.parametrize(("case", "way"), [(c, way) for c in CASES for way in ways_of(c)], ids=str)
def test_compiled_calls_give_the_direct_result_or_nan_for_a_bad_value(case, way, request):
    compiled, clean = case.compiled(way), [case.arguments(seed) for seed in range(2)]
    if case.name == "conditional_ksample_test":
        # Among this many rows, float32 ranks two residuals differently on some processors, and
        # that moves a row to another sample in some redraws.
        request.getfixturevalue("float64")
        clean = jax.tree.map(lambda a: np.float64(a) if a.dtype == np.float32 else a, clean)
    expected = [case.function(**arguments) for arguments in clean]
    assert_trees_close(compiled(clean), expected)
    for name, arguments in spoilt(clean[0]):
        if case.target != "number" and name in ("y1", "x2"):
            continue
        # Under `vmap`, a clean call in the same batch must come through unharmed.
        bad, *beside = compiled([arguments, clean[1]] if way == "vmap" else [arguments])
        assert all(np.isnan(values).all() for values in numbers_in(bad)), name
        assert_trees_close(beside, expected[1 : 1 + len(beside)])
    # The loss only compares labels, so it takes any number of traced classes.
    if case.target == "classes" and case.name != "alignment_loss":
        too_many = clean[0] | {"y2": np.float32(np.arange(ROWS[1]) % 33)}
        assert all(
            np.isnan(values).all() for values in numbers_in(compiled([too_many, clean[1]])[0])
        )


@each_case
def test_a_direct_call_refuses_a_bad_value(case):
    for _, arguments in spoilt(case.arguments()):
        with pytest.raises(ValueError, match=r"has (nan|-?inf) at row \d+|(width|ridge) is"):
            case.function(**arguments)


@pytest.mark.parametrize("case", [case for case in CASES if case.name != "prior_loss"], ids=str)
def test_a_direct_call_compiles_nothing_and_returns_jax_arrays(case, compilations):
    arguments = case.arguments()
    for given in arguments, jax.device_put(arguments):
        result = case.function(**given)
        assert all(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(result))
    assert not compilations
    np.testing.assert_equal(arguments, case.arguments())


@each_case
def test_float32_data_gives_float32_results_where_float64_is_enabled(case, float64):
    arguments = case.arguments()
    for result in case.function(**arguments), jax.eval_shape(case.function, **arguments):
        assert {values.dtype for values in numbers_in(result)} == {np.dtype("float32")}


def test_two_integer_classes_under_jit_give_the_direct_pvalue_for_every_seed():
    test = functools.partial(cdd_jax.permutation_test, target="categorical", permutations=99)
    compiled = jitted(test)
    for seed in range(5):
        x1, y1, x2, y2 = two_samples(seed, rows=(100, 100), columns=2)
        data = jax.random.key(seed), x1, (y1 > 1).astype(int), x2, (y2 > 1).astype(int)
        assert compiled(*data).pvalue == test(*data).pvalue


@each_way
def test_a_nan_in_a_constant_column_gives_no_width(way):
    clean = np.ones((2000, 4), np.float32)
    bad = np.where(np.arange(8000).reshape(2000, 4) == 4321, np.nan, clean)
    widths = Case("", cdd_jax.silverman_width).compiled(way)([{"z": bad}, {"z": clean}])
    np.testing.assert_array_equal(widths, [np.nan, 1])


def test_the_detectors_step_alarms_alike_in_every_way(key):
    x, y = (np.float32(part) for part in two_samples(rows=(600, 2))[:2])
    changed = np.where(np.arange(600) < 400, y, -y)
    detector = cdd_jax.DriftDetector(key, memory=100)

    def watch(y):
        end, alarms = jax.lax.scan(detector.step, detector.init(3), (x, y))
        return alarms, end.skipped

    alarms, skipped = jitted(jax.vmap(watch))(np.stack([changed, np.where(y > 6, np.nan, y)]))
    np.testing.assert_array_equal(alarms[0], detector.scan(x, changed))
    assert alarms.sum(axis=1).tolist() == [1, 0]
    assert skipped.tolist() == [0, np.sum(y > 6)]
