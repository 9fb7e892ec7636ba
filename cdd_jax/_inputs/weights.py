"""Masks and weights, which say how many times each given row counts."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from cdd_jax._arrays.numerics import nan_unless
from cdd_jax._inputs.matching import warn_if_rows_reordered
from cdd_jax._inputs.pool import Origins, Pool
from cdd_jax._inputs.precision import check_range
from cdd_jax._inputs.reading import AnyArray, Table, numeric_array

# One array for each sample, or None for a sample whose rows all count once.
PerSample = Sequence[Table | None]


class RowWeights(NamedTuple):
    """The checked weights of each sample's rows. Those of a mask are 0 or 1."""

    samples: list[AnyArray]
    is_mask: bool

    @property
    def traced(self) -> bool:
        return not all(isinstance(weights, np.ndarray) for weights in self.samples)

    def origins(self) -> Origins:
        """Puts the rows that count first. If traced, copies of them fill the other places."""
        if not self.traced:
            used = np.concatenate(self.samples) > 0
            return Origins(np.flatnonzero(used), np.where(used, np.cumsum(used) - 1, -1))  # type: ignore[arg-type]
        used = jnp.concatenate(self.samples) > 0  # type: ignore[assignment]
        sources = jnp.argsort(~used, stable=True)[jnp.arange(len(used)) % used.sum()]
        return Origins(sources, jnp.where(used, jnp.cumsum(used) - 1, -1))

    def attached(self, pool: Pool, origins: Origins) -> Pool:
        """Gives a pool of the rows in `origins` its weights. Bad traced ones make its rows NaN."""
        if not self.traced:
            totals = [weights.sum(dtype=float) for weights in self.samples]
            check_range("the sum of sample {}'s weights", totals, pool.rows.dtype)
            weights = np.concatenate(self.samples)[origins.sources].astype(pool.rows.dtype)
            return dataclasses.replace(
                pool, weights=None if self.is_mask else weights, origins=origins
            )
        given = jnp.concatenate(self.samples, dtype=pool.rows.dtype)
        counts = jnp.stack([jnp.sum(weights > 0, dtype=jnp.int32) for weights in self.samples])
        valid = _allowed(given, self.is_mask).all() & (counts >= 2).all()
        return dataclasses.replace(
            pool,
            rows=nan_unless(valid, pool.rows),
            weights=jnp.where(jnp.arange(len(given)) < counts.sum(), given[origins.sources], 0),
            traced_counts=counts,
            origins=origins,
        )


def checked_weights(
    where: PerSample | None,
    weights: PerSample | None,
    xs: Mapping[str, Table],
    sizes: Sequence[int],
) -> RowWeights | None:
    """Checks whichever of the two is given, against each sample's x and its number of rows."""
    option, given = ("weights", weights) if where is None else ("where", where)
    if given is None:
        return None
    is_stack = isinstance(given, np.ndarray | jax.Array) and given.ndim == 2
    if not (isinstance(given, tuple | list) or is_stack) or len(given) != len(sizes):
        raise ValueError(
            f"{option} must hold one array for each of the {len(sizes)} samples, such as "
            f"{option}=(first, second); None stands for a sample whose rows all count."
        )
    samples = []
    for index, (value, (x_name, x)) in enumerate(zip(given, xs.items(), strict=True)):
        name = f"{option}[{index}]" if len(sizes) > 1 else option
        samples.append(_checked(name, value, x_name, sizes[index], is_mask=where is not None))
        warn_if_rows_reordered(x_name, x, name, value)
    return RowWeights(samples, is_mask=where is not None)


def _checked(name: str, value: Table | None, table: str, rows: int, is_mask: bool) -> AnyArray:
    weights = np.ones(rows, bool) if value is None else numeric_array(name, value)
    if weights.shape != (rows,):
        raise ValueError(
            f"{name} has shape {weights.shape}; it must be ({rows},), one value for each row of "
            f"{table}."
        )
    if not isinstance(weights, np.ndarray):
        return weights
    if (bad := ~_allowed(weights.astype(float), is_mask)).any():
        rule = "True or False" if is_mask else "finite and at least 0; 0 leaves a row out"
        raise ValueError(
            f"{name} has {weights[bad.argmax()]} at row {bad.argmax()}; each value must be {rule}."
        )
    if (left := np.count_nonzero(weights)) < 2:
        raise ValueError(f"{name} leaves {left} of the rows of {table}; keep at least 2.")
    return weights


def _allowed(weights: AnyArray, is_mask: bool) -> AnyArray:
    return (weights == 0) | (weights == 1) if is_mask else (weights >= 0) & (weights < np.inf)
