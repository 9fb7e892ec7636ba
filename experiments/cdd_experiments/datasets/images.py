"""Images of digits, with pixels from 0 to 1.

MNIST is by LeCun and Cortes ("Gradient-based learning applied to document recognition", Proc. IEEE,
1998), under CC BY-SA 3.0. The 8 x 8 digits come with scikit-learn, which credits them.
"""

import functools
import gzip
from typing import Literal, NamedTuple

import numpy as np
from sklearn import datasets

from cdd_experiments.datasets.files import RemoteFile, fetch

Name = Literal["mnist", "digits"]
TITLES = {"mnist": "MNIST", "digits": "scikit-learn's digits"}

_MNIST = {
    "train-images-idx3": "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    "train-labels-idx1": "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    "t10k-images-idx3": "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    "t10k-labels-idx1": "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
}
_MIRROR = "https://storage.googleapis.com/cvdf-datasets/mnist"


class Images(NamedTuple):
    pixels: np.ndarray
    labels: np.ndarray

    def split(self, held_out: int) -> "Split":
        """Holds out this many of the last images."""
        parts = slice(-held_out), slice(-held_out, None)
        return Split(*(Images(self.pixels[part], self.labels[part]) for part in parts))


class Split(NamedTuple):
    training: Images
    held_out: Images


@functools.cache
def load(name: Name, validation: bool = False) -> Split:
    """Holds out the test images or, for `validation`, as many of the training images."""
    training, test = (_mnist("train"), _mnist("t10k")) if name == "mnist" else _digits()
    return training.split(len(test.labels)) if validation else Split(training, test)


def _mnist(part: str) -> Images:
    pixels = _idx(f"{part}-images-idx3", header=16).reshape(-1, 784)
    return Images(pixels / np.float32(255), _idx(f"{part}-labels-idx1", header=8))


def _idx(stem: str, header: int) -> np.ndarray:
    name = f"{stem}-ubyte.gz"
    path = fetch(RemoteFile(name, _MNIST[stem], f"{_MIRROR}/{name}"))
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)


def _digits() -> Split:
    pixels, labels = datasets.load_digits(return_X_y=True)
    # The file is ordered by writer, so it is shuffled before it is split.
    order = np.random.default_rng(0).permutation(len(labels))
    return Images(pixels[order].astype(np.float32) / 16, labels[order]).split(400)
