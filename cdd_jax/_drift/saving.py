"""A drift detector as plain arrays and JSON, which later releases can read."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import jax
import numpy as np

from cdd_jax._drift.alarms import Alarm
from cdd_jax._drift.reading import Layout
from cdd_jax._drift.ring import split_exactly
from cdd_jax._drift.settings import Settings
from cdd_jax._drift.stream import DriftState

# Format 2 added `lags`, the monitor, and the entries of the record from "rows_seen" on.
FORMAT_VERSION = 2


class Progress(NamedTuple):
    """All that a `DriftDetector` holds; `layout` and `state` are None until its first row."""

    key: jax.Array | np.ndarray
    settings: Settings
    drift_detected: bool = False
    layout: Layout | None = None
    state: DriftState | None = None
    rows_seen: int = 0
    alarms: tuple[Alarm, ...] = ()
    warned: bool = False


def to_arrays(progress: Progress) -> dict[str, Any]:
    layout = None if progress.layout is None else dataclasses.asdict(progress.layout)
    record = {
        "format_version": FORMAT_VERSION,
        "settings": dataclasses.asdict(progress.settings),
        "drift_detected": progress.drift_detected,
        "output_names": layout and layout.pop("output_names"),
        "layout": layout,
        "rows_seen": progress.rows_seen,
        "alarms": [vars(alarm) for alarm in progress.alarms],
        "warned": progress.warned,
    }
    arrays: dict[str, Any] = {"record": json.dumps(record, default=_for_json), "key": progress.key}
    if (state := progress.state) is not None:
        rows = np.asarray(state.rows, float).sum(axis=1)
        arrays |= {"rows": rows, "classes": state.classes}
        arrays |= {"clock": state.clock, "filled": state.filled}
        arrays |= {_entry(path): leaf for path, leaf in jax.tree.leaves_with_path(state.monitor)}
    return {name: np.asarray(array) for name, array in arrays.items()}


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Progress:
    record = json.loads(arrays["record"].item())
    if record["format_version"] > FORMAT_VERSION:
        raise NotImplementedError(
            f"the saved detector has format version {record['format_version']}, and this release "
            f"reads up to {FORMAT_VERSION}; upgrade cdd-jax."
        )
    if record["format_version"] == 1:
        # It did not count its rows, so the oldest in its memory becomes row 0.
        record |= {"rows_seen": int(arrays.get("filled", 0)), "alarms": [], "warned": False}
    progress = Progress(
        arrays["key"],
        Settings(**record["settings"]),
        record["drift_detected"],
        rows_seen=record["rows_seen"],
        alarms=tuple(Alarm(**_fields_from_json(fields)) for fields in record["alarms"]),
        warned=record["warned"],
    )
    if record["layout"] is None:
        return progress
    fields = record["layout"] | {"output_names": record.get("output_names")}
    layout = Layout(**_fields_from_json(fields))
    empty = DriftState.empty(
        progress.key, progress.settings, layout.inputs, layout.outputs, int(arrays["classes"])
    )

    def stored(path: Any, blank: np.ndarray) -> np.ndarray:
        return arrays[_entry(path)].astype(blank.dtype).reshape(blank.shape)

    changes: dict[str, Any] = {name: np.int32(arrays[name]) for name in ("clock", "filled")}
    changes["rows"] = split_exactly(arrays["rows"], empty.rows.dtype)
    # Format 1 has no monitor. The next check fits the empty one to the rows in memory.
    if record["format_version"] > 1:
        changes["monitor"] = jax.tree.map_with_path(stored, empty.monitor)
        # A fit's origin may not survive rounding, so in another precision it is fitted afresh.
        if empty.monitor and arrays["monitor.running.origin"].dtype != empty.rows.dtype:
            changes["monitor"] = changes["monitor"]._replace(running=empty.monitor.running)
    return progress._replace(layout=layout, state=dataclasses.replace(empty, **changes))


def _entry(path: Any) -> str:
    return f"monitor{jax.tree_util.keystr(path)}"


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


def _fields_from_json(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: _from_json(value) for name, value in fields.items()}


def _from_json(value: Any) -> Any:
    """Undoes `_for_json`, and JSON's turning of tuples into lists."""
    if isinstance(value, dict):
        return bytes.fromhex(value["bytes"])
    return tuple(map(_from_json, value)) if isinstance(value, list) else value
