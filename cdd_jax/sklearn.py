"""Feature selection for scikit-learn. Only this module imports it."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cdd_jax._inputs.frames import columns_of, is_frame
from cdd_jax._inputs.labels import MAX_CLASSES
from cdd_jax._inputs.matching import warn_if_rows_reordered
from cdd_jax._inputs.options import Divergence, Matrix, Target, check_choice, check_count
from cdd_jax._inputs.reading import label_array, numeric_array
from cdd_jax._inputs.warn import warn_user
from cdd_jax._selection.greedy import select_features

__all__ = ["DivergenceSelector"]

_TargetOrAuto = Target | Literal["auto"]
# Both thresholds are our choice. Whole numbers that repeat less often than this are not classes.
_LEAST_ROWS_PER_CLASS = 3
# More distinct whole numbers than this are as likely to be ages or counts as classes.
_CLEARLY_CLASSES = 20


class DivergenceSelector(SelectorMixin, BaseEstimator):
    """Keeps the k columns that `cdd_jax.select_features` chooses, without a shuffle.

    Args:
        k: how many to keep, or "all". If X has fewer, it warns and keeps all, as `SelectKBest`
            does. The other arguments are those of `select_features`, with the defaults that chose
            best on real data.
        target: "auto" takes y for class labels if it is text, has a categorical dtype, or is one
            column of whole numbers with at most 256 distinct values and at least 3 rows for each
            on average. With more than 20 such values it warns that it has guessed.

    Attributes:
        indices_: (k,) the chosen columns, best first. `transform` keeps the order of X.
        divergences_: (k,) the divergence after each choice.
        target_: "continuous" or "categorical", whichever y was taken to be.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> x, y = load_iris(return_X_y=True, as_frame=True)
        >>> print(DivergenceSelector(k=1).fit(x, y).get_feature_names_out())
        ['petal length (cm)']
    """

    def __init__(
        self,
        k: int | Literal["all"] = 10,
        *,
        divergence: Divergence = "von_neumann",
        matrix: Matrix = "correntropy",
        width: float | None = 10.0,
        standardize: bool = True,
        ridge: float | None = None,
        target: _TargetOrAuto = "auto",
    ) -> None:
        self.k = k
        self.divergence = divergence
        self.matrix = matrix
        self.width = width
        self.standardize = standardize
        self.ridge = ridge
        self.target = target

    def fit(self, X: Any, y: Any) -> Self:
        """Chooses from the columns of (n, p) X, for (n,) or (n, q) y."""
        if self.k != "all":
            check_count("k", self.k)
        check_choice("target", self.target, ("auto", "continuous", "categorical"))
        warn_if_rows_reordered("X", X, "y", y)
        y, target = _plain_y(y, self.target)
        if is_frame(X):
            # Unlike scikit-learn's errors, ours name the column that does not hold numbers.
            numeric_array("X", X)
        elif np.ma.is_masked(X):
            X = numeric_array("X", X)
        x, y = validate_data(self, X, y, multi_output=True, ensure_min_samples=2)
        k = x.shape[1] if self.k == "all" else self.k
        if k > x.shape[1]:
            warn_user(f"k is {k}, but X has {x.shape[1]} columns, so all are kept.")
        if (y == y[:1]).all():
            warn_user("y has one value only, so no column says anything about it; check y.")
        if target == "auto":
            target = _likely_target(y)
        options = self.get_params() | {"k": min(k, x.shape[1]), "target": target}
        selection = select_features(x, y, **options)
        self.indices_, self.divergences_ = np.array(selection.indices), np.array(selection.scores)
        self.target_ = target
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "indices_")
        return np.isin(np.arange(self.n_features_in_), self.indices_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _plain_y(y: Any, target: _TargetOrAuto) -> tuple[Any, _TargetOrAuto]:
    """Unwraps the kinds of y that scikit-learn's checks would misread."""
    if sparse.issparse(y):
        return y.toarray(), target
    if not (is_frame(y) or np.ma.is_masked(y)):
        return y, target
    values = np.asarray(label_array("y", y))
    if (missing := np.argwhere(pd.isna(values))).size:
        raise ValueError(f"y is missing (NaN) at row {missing[0, 0]}; drop or fill in that row.")
    columns = columns_of("y", y)
    if target != "continuous" and all(column.categorical for column in columns):
        # A category may be any object, such as an interval, so it is replaced by a number.
        codes = [pd.factorize(column.values)[0] for column in columns]
        return np.column_stack(codes), "categorical"
    if target == "categorical" or (target == "auto" and _has_text(values)):
        return values, "categorical"
    return numeric_array("y", y), target


def _has_text(y: np.ndarray) -> bool:
    return y.dtype.kind in "OUS" and any(isinstance(value, str | bytes) for value in y.flat)


def _likely_target(y: np.ndarray) -> Target:
    if _has_text(y):
        return "categorical"
    values = np.unique(y.astype(float))
    few = len(values) <= min(MAX_CLASSES, len(y) / _LEAST_ROWS_PER_CLASS)
    if not (y.size == len(y) and few and (values % 1 == 0).all()):
        return "continuous"
    if len(values) > _CLEARLY_CLASSES:
        warn_user(
            f"y has {len(values)} whole numbers, which are taken for classes; pass "
            "target='continuous' if they are amounts, or target='categorical'."
        )
    return "categorical"
