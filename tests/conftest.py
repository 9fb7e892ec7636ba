import os

import jax
import pytest

# Accidental broadcasting is an error here, so the library also works for users who ask for that.
jax.config.update("jax_numpy_rank_promotion", "raise")


def pytest_addoption(parser):
    parser.addoption("--optimized", action="store_true", help="compile as fully as users do")


def pytest_configure(config):
    """Compiling is most of the suite's time, so by default it skips XLA's costly passes."""
    if config.getoption("--optimized"):
        return
    # The variables reach the commands that tests start.
    os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "true"
    jax.config.update("jax_disable_most_optimizations", True)
    if jax.__version_info__ < (0, 11):
        os.environ.setdefault("XLA_FLAGS", "--xla_cpu_use_fusion_emitters=false")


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
