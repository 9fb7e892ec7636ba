"""Data frames of each library, and how their columns and rows are matched."""

import datetime
import decimal
import subprocess
import sys

import jax
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import cdd_jax
from cdd_jax._inputs.tables import conditional_pool
from helpers import close, two_samples

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

FRAMES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "pyarrow": pa.table}
SERIES = {"pandas": pd.Series, "polars": pl.Series, "pyarrow": pa.array}
each_library = pytest.mark.parametrize("library", FRAMES)
X1, Y1, X2, Y2 = two_samples()


def frame(values, names, library="pandas"):
    if library == "pandas":
        return pd.DataFrame(values, columns=None if names is None else list(names))
    if library == "pyarrow":
        return pa.table(list(values.T), names=list(names))
    return pl.DataFrame(values, schema=names and list(names))


def pooled(x1=X1, y1=Y1, x2=X2, y2=Y2, target="continuous"):
    """Returns the table that every divergence and test would work on."""
    xs, ys = {"x1": x1, "x2": x2}, {"y1": y1, "y2": y2}
    return conditional_pool(xs, ys, target, "column shifts").rows


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@each_library
def test_the_same_names_match_by_name_in_x_and_y(library):
    y1, y2 = np.c_[Y1, Y1**2], np.c_[Y2, Y2**2]
    x2, swapped = frame(X2[:, [1, 2, 0]], "bca", library), frame(y2[:, ::-1], "vu", library)
    assert_same(pooled(frame(X1, "abc"), frame(y1, "uv"), x2, swapped), pooled(X1, y1, X2, y2))


@pytest.mark.parametrize(
    "names",
    [
        range(3),
        pd.date_range("2020", periods=3),
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)]),
        [np.nan, 1.5, 2.5],
        ["columns", "column_names", "todense"],
    ],
)
def test_names_need_not_be_text(names):
    x1, x2 = (pd.DataFrame(x, columns=names) for x in (X1, X2))
    assert_same(pooled(x1=x1, x2=x2.iloc[:, [1, 2, 0]]), pooled())


def test_every_function_matches_by_name(key):
    x1, x2, moved = frame(X1, "abc"), frame(X2 * [1, 2, 3], "abc"), ["c", "a", "b"]
    assert cdd_jax.marginal_divergence(x1, x2[moved]) == cdd_jax.marginal_divergence(x1, x2)
    assert cdd_jax.prior_loss(key, x1, x2[moved]) == cdd_jax.prior_loss(key, x1, x2)
    # The first task shares no name with the others, which must still match each other.
    distances = cdd_jax.pairwise_divergence([(frame(X1, "uvw"), Y1), (x2, Y2), (x2[moved], Y2)])
    assert distances[0, 2] == close(distances[0, 1], 1e-4)


@each_library
@pytest.mark.parametrize(
    ("first", "second", "moved"),
    [("abc", "baC", "a"), (["north", "south", "west"], ["east", "north", "south"], "north")],
)
def test_a_shared_name_in_another_position_is_refused(library, first, second, moved):
    with pytest.raises(ValueError, match=f"x1 has .* x2 has .*'{moved}' is in both but in diff"):
        pooled(x1=frame(X1, first, library), x2=frame(X2, second, library))


def test_dummies_of_different_whole_numbers_are_refused():
    x1, x2 = (pd.get_dummies(pd.Series(np.arange(500) % 3 + start)) for start in (0, 1))
    with pytest.raises(ValueError, match="1 is in both but in different positions"):
        pooled(x1=x1, x2=x2)


@pytest.mark.parametrize(("first", "second"), [("abc", "abC"), ("aab", "acb"), (None, [1, 2, 3])])
def test_names_that_partly_differ_warn_at_the_users_line(first, second):
    x1, x2 = frame(X1, first), frame(X2, second)
    with pytest.warns(UserWarning, match="matched by position") as caught:
        value = cdd_jax.conditional_divergence(x1, Y1, x2, Y2)
    assert [warning.filename for warning in caught] == [__file__]
    assert value == cdd_jax.conditional_divergence(X1, Y1, X2, Y2)


@each_library
def test_wholly_different_names_and_series_match_by_position(library):
    x1, x2 = frame(X1, "abc", library), frame(X2, "uvw", library)
    assert_same(pooled(x1, SERIES[library](Y1), x2, pd.Series(Y2, name="a")), pooled())
    assert_same(pooled(x1=x1, x2=frame(X2, None)), pooled())


@pytest.mark.parametrize("library", ["pandas", "pyarrow"])
def test_repeated_names_must_be_in_the_same_order(library):
    x1 = frame(X1, "aab", library)
    assert_same(pooled(x1=x1, x2=frame(X2, "aab", library)), pooled())
    with pytest.raises(ValueError, match="a name repeats"):
        pooled(x1=x1, x2=frame(X2, "aba", library))


def test_a_missing_column_is_named():
    with pytest.raises(ValueError, match=r"x2 has 2 \('b' is in only one\)"):
        pooled(x1=frame(X1, "abc"), x2=frame(X2[:, :2], "ac"))


def test_indexes_in_another_order_warn_and_rows_pair_by_position():
    x2, y2 = frame(X2, "abc"), pd.Series(Y2, index=np.arange(500)[::-1])
    with pytest.warns(UserWarning, match="indexes of x2 and y2 hold the same labels") as caught:
        assert_same(pooled(x2=x2, y2=y2), pooled())
    assert [warning.filename for warning in caught] == [__file__]
    days, pairs = pd.date_range("2020", periods=500), [np.arange(500), np.arange(500)]
    for index in np.arange(500), np.arange(500, 0, -1), days, pairs:
        assert_same(pooled(x2=x2, y2=pd.Series(Y2, index=index)), pooled())


@each_library
def test_decimals_booleans_and_numerals_are_numbers(library):
    cents = [decimal.Decimal(f"{value:.2f}") for value in Y1]
    columns = {"a": cents, "b": (Y1 > 0).tolist(), "c": [str(value) for value in cents]}
    y = np.array(cents, float)
    actual = pooled(FRAMES[library](columns), SERIES[library](cents))
    assert_same(actual, pooled(np.c_[y, Y1 > 0, y], y))


@pytest.mark.parametrize(
    "convert",
    [
        pd.Categorical,
        pd.Index,
        lambda labels: pd.DataFrame({"y": labels}, dtype="string"),
        pl.Series,
        lambda labels: pl.Series(labels, dtype=pl.Categorical),
        lambda labels: pa.array(labels).dictionary_encode(),
        lambda labels: pa.record_batch({"y": labels}),
    ],
)
def test_text_labels_are_classes_and_a_missing_one_is_located(convert):
    labels = np.where(Y1 > 0, "high", "low").tolist()
    expected = pooled(y1=labels, y2=labels, target="categorical")
    assert_same(pooled(y1=convert(labels), y2=labels, target="categorical"), expected)
    with pytest.raises(ValueError, match="y1 has nan at row 499"):
        pooled(y1=convert([*labels[1:], None]), y2=labels, target="categorical")


@each_library
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([True, None, False], "z has nan at row 1, column 1"),
        ([1, 2, None], "z has nan at row 2, column 1"),
        (["u", "v", "w"], "column 'b' of z is not a table of numbers.*Encode text"),
    ],
)
def test_a_column_that_is_not_numbers_is_named(library, column, message):
    with pytest.raises(ValueError, match=message):
        cdd_jax.covariance_matrix(FRAMES[library]({"a": [0.5, 1.0, 2.0], "b": column}))


@pytest.mark.parametrize(
    "start", [datetime.datetime(2020, 1, 1), datetime.date(2020, 1, 1), datetime.timedelta(0)]
)
def test_a_column_of_times_is_named(start):
    columns = {"a": [0.5, 1.0, 2.0], "b": [start + datetime.timedelta(day) for day in range(3)]}
    message = "column 'b' of z holds dates.*drop it, or convert it"
    for table in pd.DataFrame(columns), pa.table(columns), pl.DataFrame(columns).drop("a"):
        with pytest.raises(ValueError, match=message):
            cdd_jax.covariance_matrix(table)
    # Beside numbers, polars itself converts them.
    table = pl.DataFrame(columns)
    with pytest.warns(UserWarning, match=message):
        matrix = cdd_jax.covariance_matrix(table)
    assert_same(matrix, cdd_jax.covariance_matrix(table.to_numpy()))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (sparse.csr_matrix(X1), r"z is a sparse matrix.*toarray\(\)"),
        (sparse.coo_array(X1), "z is a sparse matrix"),
        (np.arange(3).astype("datetime64[D]"), "z holds dates"),
        (pl.LazyFrame(X1), r"z is a lazy frame.*collect\(\)"),
        (pd.DataFrame(index=range(3)), r"z has shape \(3, 0\)"),
    ],
)
def test_other_containers_get_their_own_remedy(value, message):
    with pytest.raises(ValueError, match=message):
        cdd_jax.covariance_matrix(value)


def test_reading_concrete_input_compiles_nothing(compilations):
    x1, labels = jax.device_put(X1[:77]), jax.device_put(np.arange(77) % 3)
    pooled(x1, labels, frame(X2, "abc", "polars"), pd.Series(Y2 > 0), "categorical")
    assert not compilations


@pytest.mark.slow
def test_a_call_on_arrays_loads_no_data_frame_library():
    program = (
        "import sys, cdd_jax; cdd_jax.covariance_matrix([1, 2, 4]);"
        "assert not {'narwhals', 'pandas', 'polars', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
