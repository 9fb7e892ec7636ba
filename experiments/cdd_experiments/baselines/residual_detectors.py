"""river's ADWIN and Page-Hinkley test, watching the log residuals of a boosted model.

ADWIN is from Bifet and Gavalda, "Learning from time-changing data with adaptive windowing", SDM
2007, and the other from Page, "Continuous inspection schemes", Biometrika, 1954.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

# The boosted models among which cross-validation on the training rows chooses (our choice).
_GRID = {"max_depth": [2, 3, None], "learning_rate": [0.05, 0.1]}
_HALVINGS = 9


class Chart(NamedTuple):
    """A detector of river's, with every setting but the one that sets its rate of false alarms."""

    name: str
    options: dict[str, Any]

    def alarms(self, strictness: float, residuals: np.ndarray, most: float = math.inf) -> list[int]:
        """Returns the rows that alarm, up to `most` of them. The strictness runs from 0 to 1."""
        from river import drift  # It is slow to import.

        if self.name == "adwin":
            detector: Any = drift.ADWIN(delta=10 ** (-12 * strictness), **self.options)
        else:
            detector = drift.PageHinkley(threshold=1000**strictness, **self.options)
        rows: list[int] = []
        for row, residual in enumerate(residuals.tolist()):
            detector.update(residual)
            if detector.drift_detected:
                rows.append(row)
                if len(rows) >= most:
                    break
        return rows

    def matched(self, streams: Sequence[np.ndarray], allowed: int) -> tuple[float, int]:
        """Returns the least strictness with at most `allowed` alarms in all, and their number."""

        def count(strictness: float, most: float) -> int:
            total = 0
            for residuals in streams:
                if total < most:
                    total += len(self.alarms(strictness, residuals, most - total))
            return total

        low, high = 0.0, 1.0
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            low, high = (low, middle) if count(middle, allowed + 1) <= allowed else (middle, high)
        return high, count(high, math.inf)


def best_settings(x: np.ndarray, y: np.ndarray) -> dict[str, Any]:
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.model_selection import GridSearchCV

    return GridSearchCV(HistGradientBoostingRegressor(), _GRID).fit(x, np.log(y)).best_params_


def log_residuals(x: np.ndarray, y: np.ndarray, training: int, **settings: Any) -> np.ndarray:
    """Fits log y on the first `training` rows, and returns the residuals of the rest."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    model = HistGradientBoostingRegressor(**settings).fit(x[:training], np.log(y[:training]))
    return np.log(y[training:]) - model.predict(x[training:])
