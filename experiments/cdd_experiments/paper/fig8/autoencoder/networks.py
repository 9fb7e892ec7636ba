"""The networks."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import Array
from jax.typing import ArrayLike

CODE = 2
# By default an accelerator may round a product's inputs to 10 bits or fewer; a CPU does not.
_PRECISION = jax.lax.Precision.HIGHEST


class Perceptron(nnx.Module):
    """Two hidden layers of ReLUs, and a linear output."""

    def __init__(self, inputs: int, hidden: int, outputs: int, rngs: nnx.Rngs) -> None:
        sizes, dtype = [inputs, hidden, hidden, outputs], jax.dtypes.canonicalize_dtype(float)
        self.first, self.second, self.last = (
            nnx.Linear(*pair, param_dtype=dtype, precision=_PRECISION, rngs=rngs)
            for pair in itertools.pairwise(sizes)
        )

    def __call__(self, rows: Array) -> Array:
        return self.last(nnx.relu(self.second(nnx.relu(self.first(rows)))))


class Autoencoder(nnx.Module):
    def __init__(self, pixels: int, hidden: int, rngs: nnx.Rngs) -> None:
        self.encoder = Perceptron(pixels, hidden, CODE, rngs)
        self.decoder = Perceptron(CODE, hidden, pixels, rngs)

    def encode(self, images: ArrayLike) -> Array:
        """Maps (n, pixels) images, from 0 to 1, to (n, 2) codes."""
        return self.encoder(jnp.asarray(images))

    def decode(self, codes: ArrayLike) -> Array:
        """Maps (n, 2) codes to (n, pixels) images."""
        return nnx.sigmoid(self.decoder(jnp.asarray(codes)))


def reconstruction_error(images: Array | np.ndarray, decoded: Array) -> Array:
    """Eq. 23: the squared error of an image, summed over its pixels."""
    return ((decoded - images) ** 2).sum(axis=1).mean()


def parameter_count(*networks: nnx.Module | None) -> int:
    return sum(leaf.size for leaf in jax.tree.leaves(networks))
