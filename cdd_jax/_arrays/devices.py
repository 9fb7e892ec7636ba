"""Spreading a test's permutations over the local devices."""

import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.sharding import AxisType, Mesh, PartitionSpec

from cdd_jax._arrays.batches import map_batches
from cdd_jax._arrays.running import is_traced

_AXIS = "permutations"


def local_mesh(arguments: Any) -> Mesh | None:
    """Returns all local devices, or None if there is one or the caller has chosen the placement."""
    devices = jax.local_devices()
    if len(devices) == 1 or jax.config.values["jax_default_device"] is not None:
        return None
    if not jax.sharding.get_abstract_mesh().empty:
        return None
    arrays = [leaf for leaf in jax.tree.leaves(arguments) if isinstance(leaf, Array)]
    if is_traced(arrays) or any(array.committed for array in arrays):
        return None
    return Mesh(devices, (_AXIS,), axis_types=(AxisType.Auto,))


def map_over_devices(
    function: Callable[[Array], Any], count: int, limit: int, mesh: Mesh | None
) -> Any:
    """Returns `map_batches(function, count, limit)`, with an equal share on each device."""
    if mesh is None:
        return map_batches(function, count, limit)
    share = math.ceil(count / mesh.size)

    def own_share(indices: Array) -> Any:
        values = map_batches(lambda batch: function(indices[batch]), share, limit)
        return lax.all_gather(values, _AXIS, tiled=True)

    everywhere = jax.shard_map(
        own_share,
        mesh=mesh,
        in_specs=PartitionSpec(_AXIS),
        out_specs=PartitionSpec(),
        check_vma=False,
    )
    indices = jnp.minimum(jnp.arange(share * mesh.size, dtype=jnp.int32), count - 1)
    return jax.tree.map(lambda values: values[:count], everywhere(indices))
