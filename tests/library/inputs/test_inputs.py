import tracemalloc

import jax
import numpy as np
import pandas as pd
import pytest

import cdd_jax
import reference
from cdd_jax._inputs.tables import conditional_pool
from helpers import close, each_variant, two_samples

NAMES = ["x1", "y1", "x2", "y2"]


def arguments(**changes):
    return {"key": jax.random.key(0), **dict(zip(NAMES, two_samples(), strict=True)), **changes}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_value_that_is_not_finite_is_located(name, value):
    given = arguments()
    column = 2 if name.startswith("x") else 0
    given[name].reshape(500, -1)[17, column] = value
    with pytest.raises(ValueError, match=f"{name} has {value} at row 17, column {column}"):
        cdd_jax.permutation_test(**given)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x2": np.ones((500, 4))}, "x1 has 3 columns and x2 has 4"),
        ({"y2": np.ones((500, 2))}, "y1 has 1 columns and y2 has 2"),
        ({"y1": np.ones(499)}, "x1 has 500 rows and y1 has 499"),
        ({"x1": np.ones((1, 3)), "y1": np.ones(1)}, r"x1 has shape \(1, 3\).*at least 2 rows"),
        ({"x1": np.ones((500, 3, 1))}, r"x1 has shape \(500, 3, 1\)"),
        ({"x1": np.ones((500, 0))}, r"x1 has shape \(500, 0\)"),
        ({"x1": np.ones((2, 3000))}, "x1 has 3000 columns; the limit is 2048"),
        ({"x1": [[1, 2], [3]]}, "x1 is not a table of numbers"),
        ({"y1": ["a"] * 500}, "y1 is not a table of numbers.*categorical"),
        ({"y1": np.ones(500, complex)}, "y1 has dtype complex128"),
        ({"y1": np.ma.masked_less(np.arange(500.0), 1)}, "y1 has nan at row 0"),
        (
            {"x1": pd.DataFrame([[1, 2, pd.NA]] * 500, dtype="Int64")},
            "x1 has nan at row 0, column 2",
        ),
        ({"width": 0}, "width is 0; .* above 0"),
        ({"width": 1e-50}, "lost to overflow or rounding in float32"),
        ({"key": np.uint32([1])}, "it must be one random key"),
        ({"width": np.nan}, "width is nan"),
        ({"width": "wide"}, "width is 'wide'"),
        ({"ridge": -1.0}, "ridge is -1.0; .* at least 0"),
        ({"divergence": "kl"}, "divergence is 'kl'; it must be 'von_neumann' or 'logdet'"),
        ({"matrix": "gram"}, "matrix is 'gram'; it must be 'correntropy' or 'covariance'"),
        ({"target": "class"}, "target is 'class'; it must be 'continuous' or 'categorical'"),
        ({"standardize": "no"}, "standardize is 'no'"),
        ({"permutations": 0}, "permutations is 0"),
        ({"batch_size": 2.5}, "batch_size is 2.5"),
        ({"key": 0}, r"key is int.*jax.random.key\(0\)"),
        ({"target": "categorical"}, "y1 brings the number of classes to 500; the limit is 256"),
        ({"target": "categorical", "y1": ["a", None] * 250}, "y1 has None at row 1"),
        ({"target": "categorical", "y1": ["a", np.nan] * 250}, "y1 has nan at row 1"),
        ({"target": "categorical", "y1": ["1"] * 500, "y2": [1] * 500}, "mix text"),
        (
            {"target": "categorical", "y1": np.ma.masked_equal([0, 1, -9, 1] * 125, -9)},
            "y1 has nan at row 2",
        ),
        (
            {"target": "categorical", "y1": np.ma.masked_equal(["a", "?"] * 250, "?")},
            "y1 has nan at row 1",
        ),
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(ValueError, match=message):
        cdd_jax.permutation_test(**arguments(**changes))


def test_too_many_rows_are_refused_before_any_work(key):
    x = jax.ShapeDtypeStruct((2**23 + 1, 1), "float32")
    with pytest.raises(ValueError, match="the limit is 16777216"):
        jax.eval_shape(cdd_jax.marginal_test, key, x, x)


def test_too_many_classes_for_the_rows_are_refused_before_encoding(key):
    x, y = np.zeros(500_000, np.float32), np.arange(500_000) % 256
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="256,000,000 values of y"):
            cdd_jax.conditional_test(key, x, y, x, y, target="categorical")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    # The indicators alone would take 256 MB.
    assert peak < 50e6


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([], "tasks is empty"),
        ([np.ones((2, 2))], r"tasks\[0\] is not a pair"),
        ([([1, 2], [1, 2]), ([1, 2], [1, np.nan])], r"y of tasks\[1\] has nan at row 1"),
    ],
)
def test_bad_tasks_are_named(tasks, message):
    with pytest.raises(ValueError, match=message):
        cdd_jax.pairwise_divergence(tasks)


def test_any_container_gives_the_result_of_a_float_array():
    rng = np.random.default_rng(0)
    data = [rng.integers(0, high, 60) for high in (9, 2, 9, 2)]
    expected = cdd_jax.conditional_divergence(*(part.astype("float32")[:, None] for part in data))
    for convert in [
        np.asarray,
        np.ndarray.tolist,
        jax.numpy.asarray,
        pd.DataFrame,
        lambda part: pd.Series(part, dtype="Int64"),
        lambda part: part.astype(bool if part.max() == 1 else np.uint8),
        lambda part: part.astype(np.float16),
    ]:
        assert cdd_jax.conditional_divergence(*map(convert, data)) == close(expected, 1e-4)


@each_variant
def test_standardising_removes_offsets_and_scales_in_float32(variant, key):
    x1, y1, x2, y2 = two_samples()
    clean = cdd_jax.permutation_test(key, x1, y1, x2, y2, **variant)
    scales, offsets = np.array([1e-6, 1, 1e6]), np.array([0, 1e9, 0])
    moved = x1 * scales + offsets, y1 * 1e40, x2 * scales + offsets, y2 * 1e40
    result = cdd_jax.permutation_test(key, *moved, **variant)
    assert result.statistic == close(clean.statistic, 1e-3)
    assert result.pvalue == clean.pvalue


def test_concrete_timestamps_keep_their_detail_beside_a_traced_y():
    x1, y1, x2, y2 = two_samples()
    value = jax.jit(lambda y1: cdd_jax.conditional_divergence(x1 + 1e9, y1, x2 + 1e9, y2))(y1)
    assert value == close(reference.conditional(x1, y1, x2, y2), 1e-3)


def test_raw_values_that_float32_cannot_resolve_warn():
    x1, _, x2, _ = two_samples()
    offsets = np.array([0, 1e9, 0])
    with pytest.warns(RuntimeWarning, match="column 1 .* float32") as caught:
        cdd_jax.marginal_divergence(x1 + offsets, x2 + offsets, standardize=False)
    assert caught[0].filename == __file__


def test_results_have_the_precision_of_the_data(key, float64):
    for dtype in np.float32, np.float64:
        data = [part.astype(dtype) for part in two_samples(rows=(12, 17))]
        result = cdd_jax.permutation_test(key, *data, permutations=20)
        assert {leaf.dtype for leaf in jax.tree.leaves(result)} == {np.dtype(dtype)}


def labelled():
    """Class 2 occurs in the second sample only."""
    x1, y1, x2, y2 = two_samples(rows=(90, 90))
    return x1, np.digitize(y1, [1]), x2, np.digitize(y2, [0, 2])


@each_variant
def test_classes_are_one_hot_on_the_union(variant):
    x1, y1, x2, y2 = labelled()
    expected = reference.conditional(x1, np.eye(3)[y1], x2, np.eye(3)[y2], **variant, ridge=0.01)
    options = {**variant, "target": "categorical", "ridge": 0.01}
    assert cdd_jax.conditional_divergence(x1, y1, x2, y2, **options) == close(expected, 1e-3)


@each_variant
def test_class_names_change_nothing(variant, key):
    x1, y1, x2, y2 = labelled()
    options = {**variant, "target": "categorical", "permutations": 99}
    expected = cdd_jax.permutation_test(key, x1, y1, x2, y2, **options)
    assert expected.pvalue == pytest.approx(0.01)
    for names in np.array(["z", "m", "a"]), np.array([7.5, -1, 0]):
        result = cdd_jax.permutation_test(key, x1, pd.Series(names[y1]), x2, names[y2], **options)
        assert result.statistic == expected.statistic


def test_traced_labels_give_the_divergence_of_concrete_ones():
    def divergence(*data):
        return cdd_jax.conditional_divergence(*data, target="categorical", ridge=0.01)

    x1, y1, x2, y2 = labelled()
    traced = jax.jit(divergence)
    assert traced(x1, y1, x2, y2) == close(divergence(x1, y1, x2, y2), 1e-3)


def indicators(labels):
    """Returns the columns that the labels become, and how many of them are in use."""
    x, halves = np.zeros(len(labels) // 2), {"y1": labels[:2500], "y2": labels[2500:]}
    pool = conditional_pool({"x1": x, "x2": x}, halves, "categorical", "column shifts")
    return pool.rows[:, 1:], pool.columns - 1


@pytest.mark.parametrize(("classes", "dtype"), [(2, bool), (5, np.int32), (32, np.float32)])
def test_traced_classes_are_in_order_of_first_appearance(classes, dtype):
    numbers = np.r_[np.arange(classes), np.random.default_rng(0).integers(classes, size=5000)][
        :5000
    ]
    labels = np.arange(classes)[::-1].astype(dtype)[numbers]
    columns, used = jax.jit(indicators)(labels)
    assert used == classes
    np.testing.assert_array_equal(columns, np.eye(columns.shape[1])[numbers])


@pytest.mark.parametrize("bad", [np.nan, np.inf, 32])
def test_a_traced_label_that_cannot_be_encoded_gives_nan(bad):
    labels = np.arange(5000, dtype=np.float32) % (32 if bad == 32 else 2)
    labels[4321] = bad
    assert np.isnan(jax.jit(indicators)(labels)[0]).all()
