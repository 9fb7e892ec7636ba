"""Feature selection for scikit-learn. Only this module imports it."""

import warnings
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cdd_jax._inputs.labels import MAX_CLASSES
from cdd_jax._inputs.options import Divergence, Matrix, Target, check_choice, check_count
from cdd_jax._selection.greedy import select_features

__all__ = ["DivergenceSelector"]

_Guessable = Target | Literal["auto"]
_ROWS_PER_CLASS = 3
# More whole numbers than this are as likely to be ages or counts as classes.
_CLEARLY_CLASSES = 20


class DivergenceSelector(SelectorMixin, BaseEstimator):
    """Keeps the k columns that `cdd_jax.select_features` chooses, without a shuffle.

    Args:
        k: how many to keep, or "all". If X has fewer, it warns and keeps all, as `SelectKBest`
            does. The other arguments are those of `select_features`, with the defaults that chose
            best on real data.
        target: "auto" takes y for class labels if it is text or a pandas category, or one column
            of whole numbers with at most 256 values and 3 rows for each on average. Past 20 such
            values it warns that it has guessed.

    Attributes:
        indices_: (k,) the chosen columns, best first. `transform` keeps the order of X.
        divergences_: (k,) the divergence after each choice.
        target_: how y was taken.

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
        target: _Guessable = "auto",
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
        y, target = _plain_target(y, self.target)
        x, y = validate_data(self, X, y, multi_output=True, ensure_min_samples=2)
        k = x.shape[1] if self.k == "all" else self.k
        if k > x.shape[1]:
            _warn(f"k is {k}, but X has {x.shape[1]} columns, so all are kept.")
        if (y == y[:1]).all():
            _warn("y has one value only, so no column says anything about it; check y.")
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


def _plain_target(y: Any, target: _Guessable) -> tuple[Any, _Guessable]:
    """Unwraps the kinds of y that scikit-learn's checks would misread."""
    if sparse.issparse(y):
        return y.toarray(), target
    if not isinstance(y, pd.Series | pd.Categorical):
        return y, target
    if (missing := np.flatnonzero(pd.isna(y))).size:
        raise ValueError(f"y is missing (NaN) at row {missing[0]}; drop or fill in that row.")
    if y.dtype == "category" and target != "continuous":
        return pd.Categorical(y).codes, "categorical"
    return y, target


def _likely_target(y: np.ndarray) -> Target:
    if any(isinstance(value, str | bytes) for value in y.flat):
        return "categorical"
    values = np.unique(y.astype(float))
    few = len(values) <= min(MAX_CLASSES, len(y) / _ROWS_PER_CLASS)
    if not (y.size == len(y) and few and (values % 1 == 0).all()):
        return "continuous"
    if len(values) > _CLEARLY_CLASSES:
        _warn(
            f"y has {len(values)} whole numbers, which are taken for classes; pass "
            "target='continuous' if they are amounts, or target='categorical'."
        )
    return "categorical"


def _warn(message: str) -> None:
    warnings.warn(message, UserWarning, stacklevel=3)
