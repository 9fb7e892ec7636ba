import os

# The tests already use every core, and BLAS threads that wait for one slow everything tenfold.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import functools
from pathlib import Path

import jax
import pytest

from helpers import HAS_OLD_EMITTERS, jitted

# Accidental broadcasting is an error here, so the library also works for users who ask for that.
jax.config.update("jax_numpy_rank_promotion", "raise")


def pytest_configure(config):
    """Compiling is most of the suite's time, so programs are shared, and XLA skips costly passes.

    The tests of what compiled kernels compute use `helpers.jitted`, which restores those passes.
    """
    if HAS_OLD_EMITTERS:
        os.environ.setdefault("XLA_FLAGS", "--xla_cpu_use_fusion_emitters=false")
    for option, value in [
        ("jax_compilation_cache_dir", str(config.cache.mkdir("compiled"))),
        ("jax_persistent_cache_min_compile_time_secs", 0),
        ("jax_disable_most_optimizations", True),
    ]:
        os.environ[option.upper()] = str(value)
        jax.config.update(option, value)


@pytest.fixture(autouse=True)
def _room_for_programs(compilations):
    """Each program holds hundreds of memory maps, and Linux ends a process that passes 65,530."""
    yield
    maps = Path("/proc/self/maps")
    if compilations and maps.exists() and maps.read_bytes().count(b"\n") > 30_000:
        jax.clear_caches()


@pytest.fixture
def key():
    return jax.random.key(0)


@pytest.fixture
def float64():
    with jax.enable_x64(True):
        yield


@pytest.fixture(params=["float32", "float64"])
def tolerance(request):
    """Runs a test in each precision, and gives the promised relative error."""
    with jax.enable_x64(request.param == "float64"):
        yield 1e-3 if request.param == "float32" else 1e-8


@pytest.fixture
def compilations():
    """A list that grows by one whenever XLA compiles something."""
    events = []

    def record(event, _duration, **_details):
        if event.endswith("backend_compile_duration"):
            events.append(event)

    jax.monitoring.register_event_duration_secs_listener(record)
    yield events
    jax.monitoring.unregister_event_duration_listener(record)


@pytest.fixture(params=["direct", "jit"])
def way(request):
    """Runs a test in each way: `way(function, **options)` is the function with those options."""
    return functools.partial if request.param == "direct" else jitted
