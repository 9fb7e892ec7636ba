"""Feature selection for scikit-learn. Only this module imports it."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cdd_jax._labels import MAX_CLASSES
from cdd_jax._options import Divergence, Matrix, Target, check_choice, check_count
from cdd_jax._selection import select_features

__all__ = ["DivergenceSelector"]

_ROWS_PER_CLASS = 3


class DivergenceSelector(SelectorMixin, BaseEstimator):
    """Keeps the k columns that `cdd_jax.select_features` chooses, without a shuffle.

    Args:
        k: how many to keep. If X has fewer, it warns and keeps all, as `SelectKBest` does. The
            other arguments are those of `select_features`, but with a wide kernel, which chooses
            better than Silverman's.
        target: "auto" takes y for class labels if it is text, or one column of whole numbers with
            at most 256 values and 3 rows for each on average.

    Attributes:
        indices_: (k,) the chosen columns, best first. `transform` keeps the order of X.
        scores_: (k,) the divergence after each choice.
        target_: how y was taken.

    Example:
        >>> from sklearn.datasets import load_iris
        >>> x, y = load_iris(return_X_y=True, as_frame=True)
        >>> print(DivergenceSelector(k=1).fit(x, y).get_feature_names_out())
        ['petal length (cm)']
    """

    def __init__(
        self,
        k: int = 10,
        *,
        divergence: Divergence = "von_neumann",
        matrix: Matrix = "correntropy",
        width: float | None = 10.0,
        standardize: bool = True,
        ridge: float | None = None,
        target: Target | Literal["auto"] = "auto",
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
        check_count("k", self.k)
        check_choice("target", self.target, ("auto", "continuous", "categorical"))
        x, y = validate_data(self, X, y, multi_output=True, ensure_min_samples=2)
        if self.k > x.shape[1]:
            message = f"k is {self.k}, but X has {x.shape[1]} columns, so all are kept."
            warnings.warn(message, UserWarning, stacklevel=2)
        target = _likely_target(y) if self.target == "auto" else self.target
        options = self.get_params() | {"k": min(self.k, x.shape[1]), "target": target}
        selection = select_features(x, y, **options)
        self.indices_, self.scores_ = np.array(selection.indices), np.array(selection.scores)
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


def _likely_target(y: np.ndarray) -> Target:
    if any(isinstance(value, str | bytes) for value in y.flat):
        return "categorical"
    values = np.unique(y.astype(float))
    few = len(values) <= min(MAX_CLASSES, len(y) / _ROWS_PER_CLASS)
    return "categorical" if y.size == len(y) and few and (values % 1 == 0).all() else "continuous"
