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
    """All that a `DriftDetector` holds; `layout` and `state` are None until its first row."""

    key: jax.Array
    settings: Settings
    drift_detected: bool = False
    layout: Layout | None = None
    state: DriftState | None = None


def to_arrays(progress: Progress) -> dict[str, Any]:
    layout = None if progress.layout is None else dataclasses.asdict(progress.layout)
    record = {
        "format_version": FORMAT_VERSION,
        "settings": dataclasses.asdict(progress.settings),
        "drift_detected": progress.drift_detected,
        # Beside the layout and not in it, so that every reader of format 1 accepts the file.
        "output_names": layout and layout.pop("output_names"),
        "layout": layout,
    }
    arrays: dict[str, Any] = {"record": json.dumps(record, default=_for_json), "key": progress.key}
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
    progress = Progress(jnp.asarray(arrays["key"]), settings, record["drift_detected"])
    if record["layout"] is None:
        return progress
    fields = record["layout"] | {"output_names": record.get("output_names")}
    layout = Layout(**{name: _from_json(value) for name, value in fields.items()})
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
    """Converts a column name or class label that JSON has no type for."""
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return value.item()
    raise ValueError(
        f"the detector cannot be saved: the column name or class label {value!r} is a "
        f"{type(value).__name__}, and only text and numbers can be stored. Convert them to text "
        "before the first row, for example with x.rename(columns=str)."
    )


def _from_json(value: Any) -> Any:
    """Undoes `_for_json`, and JSON's turning of tuples into lists."""
    if isinstance(value, dict):
        return bytes.fromhex(value["bytes"])
    return tuple(map(_from_json, value)) if isinstance(value, list) else value
