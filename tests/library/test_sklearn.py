import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from cdd_jax.sklearn import DivergenceSelector


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(200, 5)), columns=list("abcde"))


@pytest.mark.filterwarnings("ignore:k is 10", "ignore:y has one value")
def test_it_passes_the_estimator_checks():
    check_estimator(DivergenceSelector(), on_skip=None)


def test_a_grid_search_finds_how_many_named_columns_matter(table):
    labels = pd.Series(np.where(table["b"] - 1.5 * table["d"] > 0, "yes", "no"), dtype="category")
    pipeline = Pipeline([("select", DivergenceSelector()), ("classify", LogisticRegression())])
    search = GridSearchCV(pipeline, {"select__k": [1, 2]}, cv=2).fit(table, labels)
    selector = search.best_estimator_["select"].set_output(transform="pandas")
    assert selector.indices_.tolist() == [3, 1]
    pd.testing.assert_frame_equal(selector.transform(table), table[["b", "d"]])


@pytest.mark.parametrize(
    ("outcome", "target"),
    [
        (lambda c: c, "continuous"),
        (lambda c: (100 * c).round().astype(int), "continuous"),
        (lambda c: c > 0, "categorical"),
        (lambda c: 7.0 * (c > 0), "categorical"),
        (lambda c: np.c_[c > 0, c > 1], "continuous"),
        (lambda c: sparse.csr_matrix(np.c_[c > 0, c > 1]), "continuous"),
        (lambda c: pd.qcut(c, 2), "categorical"),
        (lambda c: pd.Categorical((c > 0) + 0.5), "categorical"),
        (lambda c: pd.qcut(c, 2).to_frame(), "categorical"),
        (lambda c: ((c > 0) + 0.5).astype("category").to_frame(), "categorical"),
        (lambda c: pa.array((c > 0) + 0.5).dictionary_encode(), "categorical"),
        (lambda c: pl.Series(np.where(c > 0, "u", "v")), "categorical"),
        (lambda c: pl.Series(c.to_numpy()).cast(pl.Decimal(9, 4)), "continuous"),
    ],
)
def test_it_tells_labels_from_numbers(table, outcome, target):
    selector = DivergenceSelector(k=2).fit(table, outcome(table["c"]))
    assert (selector.target_, selector.indices_[0]) == (target, 2)


def test_too_large_a_k_warns_and_keeps_all(table):
    with pytest.warns(UserWarning, match="k is 10, but X has 5 columns"):
        assert DivergenceSelector().fit(table, table["a"]).get_support().all()
    assert DivergenceSelector("all").fit(table, table["a"]).get_support().all()


def test_a_doubtful_y_warns(table):
    with pytest.warns(UserWarning, match="whole numbers, which are taken for classes"):
        DivergenceSelector(k=2).fit(table, (45 + 6 * table["c"]).round())
    with pytest.warns(UserWarning, match="y has one value only"):
        DivergenceSelector(k=2).fit(table, 0.5 + 0 * table["c"])


@pytest.mark.parametrize("dtype", ["string", "category"])
def test_a_missing_label_is_named(table, dtype):
    labels = pd.Series(["a", "b", "a", None] * 50, dtype=dtype)
    with pytest.raises(ValueError, match=r"y is missing \(NaN\) at row 3"):
        DivergenceSelector(k=2).fit(table, labels)


def test_masked_values_and_dates_are_refused(table):
    selector, labels = DivergenceSelector(k=2), np.arange(200) % 3
    with pytest.raises(ValueError, match=r"y is missing \(NaN\) at row 2"):
        selector.fit(table, np.ma.masked_equal(labels, 2))
    with pytest.raises(ValueError, match="X contains NaN"):
        selector.fit(np.ma.masked_greater(table.to_numpy(), 2), labels)
    with pytest.raises(ValueError, match="column 'day' of X holds dates"):
        selector.fit(table.assign(day=pd.Timestamp("2020")), labels)


def test_a_y_sorted_apart_from_x_warns_at_the_users_line(table):
    with pytest.warns(UserWarning, match="indexes of X and y hold the same labels") as caught:
        DivergenceSelector(k=2).fit_transform(table, table["c"].sort_values())
    assert [warning.filename for warning in caught] == [__file__]


def test_logdet_passes_over_near_copies(table):
    y = 2 * table["a"] + 0.7 * table["e"] + 0.5 * table["d"].sample(frac=1, random_state=0).values
    table[["b", "c"]] = table[["a", "a"]].to_numpy() + 0.03 * table[["b", "c"]]
    assert DivergenceSelector(k=2, divergence="logdet").fit(table, y).indices_[1] == 4
