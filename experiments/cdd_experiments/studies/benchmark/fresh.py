"""Fresh Python processes, which run on the CPU and find nothing compiled."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import jax

from cdd_experiments.baselines import causal_learn
from cdd_experiments.experiment import UsageError
from cdd_experiments.studies.benchmark import probe
from cdd_experiments.studies.benchmark.timing import Row

BOOSTING = "boosting"
_PACKAGES = {
    **dict.fromkeys(causal_learn.METHODS, "causallearn.utils.cit"),
    **dict.fromkeys(["gcm", BOOSTING], "sklearn.ensemble"),
}
# From this protocol on, loading an array makes no copy, which would count in the peak memory.
_PROTOCOL = 5


@contextlib.contextmanager
def timer(method: str) -> Iterator[Callable[[Callable[[], Any]], Row]]:
    """Starts a process for a method, and yields a function that times a call there.

    The method's package is imported, and each call's data are loaded, before the clock starts.
    """
    with _started(method, [probe.__file__, _PACKAGES.get(method, "cdd_jax")]) as process:
        requests, answers = process.stdin, process.stdout
        assert requests
        assert answers

        def timed(call: Callable[[], Any]) -> Row:
            pickle.dump(call, requests, _PROTOCOL)
            requests.flush()
            if not (answer := answers.readline()):
                raise BrokenPipeError
            return {"method": method, **json.loads(answer)}

        answers.readline()
        yield timed


def timings(method: str, calls: Iterable[Callable[[], Any]]) -> list[Row]:
    """Makes a method's calls in one new process, and returns a row for each."""
    with timer(method) as timed:
        return list(map(timed, calls))


def python(name: str, arguments: list[str]) -> None:
    """Runs Python to its end."""
    with _started(name, arguments) as process:
        process.communicate()


@contextlib.contextmanager
def _started(name: str, arguments: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Starts Python with an empty compilation cache. If it fails, its last line says why."""
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile() as errors:
        settings = {
            "JAX_PLATFORMS": "cpu",
            "JAX_ENABLE_X64": str(jax.config.values["jax_enable_x64"]),
            "JAX_COMPILATION_CACHE_DIR": cache,
            # Without bytecode, each process would be timed parsing the modules that a call imports.
            "PYTHONDONTWRITEBYTECODE": "",
        }
        process = subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=os.environ | settings,
        )
        try:
            with process:
                yield process
        except BrokenPipeError:
            # With several processes open, the pipe that broke may be another's.
            if not process.returncode:
                raise
        if process.returncode:
            errors.seek(0)
            cause = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise UsageError(
                f"the process that timed {name} ended with {process.returncode}. {cause}"
            )
