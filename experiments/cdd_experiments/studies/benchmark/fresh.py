"""Fresh Python processes, which run on the CPU and find nothing compiled."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from typing import Any

import jax

from cdd_experiments.experiment import UsageError
from cdd_experiments.studies.benchmark import probe
from cdd_experiments.studies.benchmark.timing import Row


def timings(method: str, calls: Iterable[Callable[[], Any]]) -> list[Row]:
    """Makes a method's calls in one new process, and returns a row for each.

    The method's package is imported, and each call's data are loaded, before the clock starts.
    """
    package = "causallearn.utils.cit" if method == "kci" else "cdd_jax"
    output = python(method, [probe.__file__, package], b"".join(map(pickle.dumps, calls)))
    return [{"method": method, **row} for row in json.loads(output.splitlines()[-1])]


def python(name: str, arguments: list[str], stdin: bytes = b"") -> bytes:
    """Runs Python with an empty compilation cache, and returns what it printed."""
    with tempfile.TemporaryDirectory() as cache:
        settings = {
            "JAX_PLATFORMS": "cpu",
            "JAX_ENABLE_X64": str(jax.config.values["jax_enable_x64"]),
            "JAX_COMPILATION_CACHE_DIR": cache,
        }
        command = [sys.executable, "-P", *arguments]
        done = subprocess.run(command, input=stdin, env=os.environ | settings, capture_output=True)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise UsageError(f"the process that timed {name} ended with {done.returncode}. {cause}")
    return done.stdout
