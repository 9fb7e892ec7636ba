"""How well codes match a prior, and what a classifier makes of decoded samples."""

import functools
import warnings

import numpy as np
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from cdd_experiments.datasets import images, priors

DIRECTIONS = 90
PRIOR_DRAWS = 500_000
_CLASSIFIER_STEPS = 3000
_CLASSIFIER_BATCH = 200


def sliced_w2(codes: np.ndarray, prior: priors.Prior) -> float:
    """Returns the root mean square, over evenly spaced directions, of the Wasserstein distance."""
    return float(np.sqrt(np.mean((_slices(codes) - _quantiles(prior, len(codes))) ** 2)))


def of_codes(codes: np.ndarray, compared: list[priors.Prior]) -> dict[str, float]:
    """Returns the codes' s.d., and their distance to each prior before and after centring them."""
    centred = codes - codes.mean(axis=0)
    return {
        **{f"to {prior}": sliced_w2(codes, prior) for prior in compared},
        **{f"centred to {prior}": sliced_w2(centred, prior) for prior in compared},
        "spread": float(centred.std()),
    }


def classifier_view(data: images.Name, pixels: np.ndarray) -> dict[str, float]:
    """Returns the mean top probability, and how evenly the top classes spread over the digits."""
    probabilities = classifier(data).predict_proba(pixels)
    shares = np.bincount(probabilities.argmax(axis=1), minlength=10) / len(pixels)
    return {
        "confidence": float(probabilities.max(axis=1).mean()),
        "coverage": float(np.exp(stats.entropy(shares))),
        "rarest": float(shares.min()),
    }


@functools.cache
def classifier(data: images.Name) -> MLPClassifier:
    training, _ = images.load(data)
    epochs = min(_CLASSIFIER_STEPS * _CLASSIFIER_BATCH // len(training.labels), 100)
    model = MLPClassifier((256,), batch_size=_CLASSIFIER_BATCH, max_iter=epochs, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(*training)


def _slices(points: np.ndarray) -> np.ndarray:
    """Returns the sorted projections of the points on each direction."""
    angles = np.pi * np.arange(DIRECTIONS) / DIRECTIONS
    return np.sort(np.column_stack([np.cos(angles), np.sin(angles)]) @ points.T, axis=1)


@functools.cache
def _quantiles(prior: priors.Prior, count: int) -> np.ndarray:
    slices = _slices(priors.sample(prior, np.random.default_rng(0), PRIOR_DRAWS))
    return slices[:, ((np.arange(count) + 0.5) * PRIOR_DRAWS / count).astype(int)]
