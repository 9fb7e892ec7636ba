"""Classification problems for feature selection.

Waveform is from Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees", 1984.
The ORL faces are by AT&T Laboratories Cambridge (Samaria and Harter, WACV 1994), at the 32 x 32
pixels of scikit-feature. Breast, digits and wine come with scikit-learn, which credits them.
"""

import functools
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import io
from sklearn import datasets

from cdd_experiments.datasets.files import RemoteFile, fetch
from cdd_experiments.datasets.streams import Stream

WAVEFORM = RemoteFile(
    "waveform-+noise.data",
    "b95842ef008156c06fbdebd9b6b1c45b058dfd6592d41f21c73b8c164b9579c6",
    "https://raw.githubusercontent.com/javierfernandobotia/AnalisisAvanzadoDatos/"
    "32f8fffb111d177fc3476e70752c1b89a7b69417/waveformnoise.data",
)
ORL = RemoteFile(
    "ORL.mat",
    "e257ec36002e48688ed7f3b9fda13f479f2fd98864fa0672d1353eda1912b189",
    "https://raw.githubusercontent.com/jundongl/scikit-feature/"
    "48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/ORL.mat",
)
Problem = tuple[np.ndarray, np.ndarray]


def _waveform() -> Problem:
    table = pd.read_csv(fetch(WAVEFORM), header=None).to_numpy()
    return table[:, :-1], table[:, -1].astype(int)


def _orl() -> Problem:
    """Pixels run along each row of the image, as in scikit-learn's digits."""
    contents = io.loadmat(fetch(ORL))
    images = contents["X"].reshape(-1, 32, 32).mT
    return images.reshape(len(images), -1).astype(float), contents["Y"].ravel().astype(int)


def _first_concept(name: str) -> Problem:
    stream = Stream.real(name)
    return stream.x[: stream.drifts[0]], stream.y[: stream.drifts[0]]


def _many_classes() -> Problem:
    """Thirty classes of ten rows, in 300 columns that are noisy mixtures of 20 factors."""
    rng, y = np.random.default_rng(0), np.arange(300) // 10
    factors = rng.normal(size=(30, 20))[y] * np.linspace(2, 0, 20) + rng.normal(size=(300, 20))
    loadings = rng.normal(size=(20, 300)) * (rng.random((20, 300)) < 0.2)
    return factors @ loadings + rng.normal(size=(300, 300)), y


def _near_copies() -> Problem:
    """Each column of wine four times over, with noise of a twentieth of its s.d."""
    x, y = datasets.load_wine(return_X_y=True)
    x = np.repeat(x, 4, axis=1)
    return np.random.default_rng(0).normal(x, x.std(axis=0) / 20), y


LOADERS: dict[str, Callable[[], Problem]] = {
    "breast": functools.partial(datasets.load_breast_cancer, return_X_y=True),
    "waveform": _waveform,
    "orl": _orl,
    "digits": functools.partial(datasets.load_digits, return_X_y=True),
    "wine": functools.partial(datasets.load_wine, return_X_y=True),
    "insects": functools.partial(_first_concept, "insects"),
    "digits08": functools.partial(_first_concept, "digits08"),
    "generated": _many_classes,
    "copies": _near_copies,
}
TITLES = {
    "breast": "Breast",
    "waveform": "Waveform",
    "orl": "ORL",
    "digits": "Digits",
    "wine": "Wine",
    "insects": "Insects",
    "digits08": "Digits08",
    "generated": "Generated",
    "copies": "Wine with near copies",
}
IMAGES = {"orl": (32, 32), "digits": (8, 8)}
