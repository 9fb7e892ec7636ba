"""The code, packages and hardware behind a run."""

import hashlib
import os
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

import jax

import cdd_experiments
import cdd_jax

_PACKAGES = ["cdd-jax", "jax", "jaxlib", "numpy", "scipy", "pandas", "scikit-learn"]


def environment() -> dict[str, Any]:
    device = jax.devices()[0]
    return {
        "source_sha256": _source_digest(),
        "versions": {"python": platform.python_version()}
        | {package: metadata.version(package) for package in _PACKAGES},
        "device": device.device_kind if device.platform != "cpu" else _processor(),
    }


def _processor() -> str:
    return f"{platform.machine()} CPU, {os.cpu_count()} cores"


def _source_digest() -> str:
    digest = hashlib.sha256()
    for package in cdd_jax, cdd_experiments:
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
