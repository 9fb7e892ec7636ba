import jax
import pytest

# Accidental broadcasting is an error here, so the library also works for users who ask for that.
jax.config.update("jax_numpy_rank_promotion", "raise")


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
