"""The code, packages and hardware behind a run."""

import hashlib
import os
import platform
import re
from collections.abc import Iterator
from importlib import metadata, util
from pathlib import Path
from typing import Any

import jax

_PACKAGES = ["cdd-jax", "jax", "jaxlib", "numpy", "scipy", "pandas", "scikit-learn"]


def environment(config: dict[str, Any]) -> dict[str, Any]:
    device = jax.devices()[0]
    return {
        "source_sha256": _source_digest(["cdd_jax", "cdd_experiments", *_own_packages(config)]),
        "versions": {"python": platform.python_version()}
        | {package: metadata.version(package) for package in _PACKAGES},
        "device": device.device_kind if device.platform != "cpu" else _processor(),
    }


def alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Returns whether two environments give the same numbers, as they do on any count of cores."""

    def without_cores(used: dict[str, Any]) -> dict[str, Any]:
        return used | {"device": re.sub(r", \w+ cores$", "", used["device"])}

    return without_cores(one) == without_cores(other)


def _processor() -> str:
    return f"{platform.machine()} CPU, {os.cpu_count()} cores"


def _own_packages(config: Any) -> Iterator[str]:
    """Yields the top-level package of each `_target_`, so that an edit to it starts a new run."""
    if isinstance(config, dict):
        if "_target_" in config:
            yield str(config["_target_"]).partition(".")[0]
        config = list(config.values())
    for item in config if isinstance(config, list) else []:
        yield from _own_packages(item)


def _source_digest(packages: list[str]) -> str:
    digest = hashlib.sha256()
    for spec in filter(None, map(util.find_spec, dict.fromkeys(packages))):
        folders = spec.submodule_search_locations or []
        paths = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
        if not folders and spec.has_location:
            # A module outside any package imports its helpers from the files beside it.
            paths = sorted(Path(str(spec.origin)).parent.glob("*.py"))
        for path in filter(Path.is_file, paths):
            digest.update(path.read_bytes())
    return digest.hexdigest()
