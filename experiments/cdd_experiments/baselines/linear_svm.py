"""The classifier behind every drift detector that needs one."""

from collections.abc import Callable

import numpy as np
import sklearn
from sklearn.svm import LinearSVC


def fit(x: np.ndarray, y: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Returns the predictor of a linear SVM with C = 1, on columns scaled by the training rows."""
    if (y == y[0]).all():
        return lambda rows: np.full(len(rows), y[0])
    centre, spread = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1)
    # The benchmark times PERM, so this skips scikit-learn's optional checks and its Pipeline.
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        model = LinearSVC(dual=False, tol=1e-2).fit((x - centre) / spread, y)

    def predict(rows: np.ndarray) -> np.ndarray:
        scores = (rows - centre) / spread @ model.coef_.T + model.intercept_
        binary = len(model.classes_) == 2
        return model.classes_[(scores[:, 0] > 0).astype(int) if binary else scores.argmax(axis=1)]

    return predict
