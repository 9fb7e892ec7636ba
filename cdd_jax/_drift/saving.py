"""A drift detector as plain arrays and JSON, which later releases can read."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from cdd_jax._drift.reading import Layout
from cdd_jax._drift.settings import Settings
from cdd_jax._drift.stream import DriftState, split_exactly

FORMAT_VERSION = 1


class Progress(NamedTuple):
    """All that a `DriftDetector` holds; the last two are None until its first row."""

    key: jax.Array
    settings: Settings
    drift_detected: bool
    layout: Layout | None
    state: DriftState | None


def to_arrays(progress: Progress) -> dict[str, Any]:
    record = {
        "format_version": FORMAT_VERSION,
        "settings": dataclasses.asdict(progress.settings),
        "drift_detected": progress.drift_detected,
        "layout": progress.layout and dataclasses.asdict(progress.layout),
    }
    arrays: dict[str, Any]
    try:
        arrays = {"record": json.dumps(record, default=_for_json), "key": progress.key}
    except TypeError:
        raise ValueError(
            "a class label or column name is neither text nor a number, so it cannot be saved; "
            "convert them to text."
        ) from None
    if (state := progress.state) is not None:
        rows = np.asarray(state.rows, float).sum(axis=1)
        arrays |= {"rows": rows, "classes": state.classes}
        arrays |= {"clock": state.clock, "filled": state.filled}
    return {name: np.asarray(array) for name, array in arrays.items()}


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Progress:
    record = json.loads(arrays["record"].item())
    if record["format_version"] > FORMAT_VERSION:
        raise NotImplementedError(
            f"the saved detector has format version {record['format_version']}, and this release "
            f"reads up to {FORMAT_VERSION}; upgrade cdd-jax."
        )
    settings = Settings(**record["settings"])
    progress = Progress(jnp.asarray(arrays["key"]), settings, record["drift_detected"], None, None)
    if record["layout"] is None:
        return progress
    layout = Layout(**{name: _hashable(value) for name, value in record["layout"].items()})
    empty = DriftState.empty(
        progress.key, settings, layout.inputs, layout.outputs, int(arrays["classes"])
    )
    state = dataclasses.replace(
        empty,
        rows=jnp.asarray(split_exactly(arrays["rows"], empty.rows.dtype)),
        clock=jnp.asarray(arrays["clock"]),
        filled=jnp.asarray(arrays["filled"]),
    )
    return progress._replace(layout=layout, state=state)


def _for_json(value: Any) -> Any:
    return {"bytes": value.hex()} if isinstance(value, bytes) else np.generic.item(value)


def _hashable(value: Any) -> Any:
    """Undoes `_for_json`, and JSON's turning of tuples into lists."""
    if isinstance(value, dict):
        return bytes.fromhex(value["bytes"])
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
