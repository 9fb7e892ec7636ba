"""The methods that several experiments compare: their config names, and how a loop calls them."""

import contextlib
import functools
import warnings
from collections.abc import Callable, Hashable, Iterator
from typing import Any

import jax

OURS = "conditional_test"
DETECTOR = "drift_detector"
CONDITIONAL_DETECTOR = "conditional_detector"
ADJUSTED = "adjusted"
# Under this overlap, the library warns that two samples share too few inputs to judge.
POOR_OVERLAP = 0.2
# The paper's four variants: each of two divergences on each of two matrices.
VARIANTS: dict[str, dict[str, Any]] = {
    "vn_correntropy": {"divergence": "von_neumann", "matrix": "correntropy"},
    "logdet_correntropy": {"divergence": "logdet", "matrix": "correntropy"},
    "vn_covariance": {"divergence": "von_neumann", "matrix": "covariance"},
    "logdet_covariance": {"divergence": "logdet", "matrix": "covariance"},
}


class Titles(dict[str, str]):
    def __missing__(self, method: str) -> str:
        """Returns the title of a user's own method."""
        return method.replace("_", " ")


TITLES = Titles(
    {
        "vn_correntropy": "vN(C)",
        "logdet_correntropy": "LogDet(C)",
        "vn_covariance": "vN(Σ)",
        "logdet_covariance": "LogDet(Σ)",
        "conditional_kl": "Conditional KL",
        "conditional_mmd": "Conditional MMD",
        "conditional_cs": "Conditional CS",
        "mtrl": "MTRL",
        ADJUSTED: "Adjusted (ours)",
        OURS: "conditional_test (ours)",
        DETECTOR: "DriftDetector (ours)",
        CONDITIONAL_DETECTOR: "DriftDetector, conditional (ours)",
        "perm": "PERM",
        "rcit": "RCIT",
        "rcot": "RCoT",
        "kci": "KCI",
        "gcm": "GCM",
    }
)
# Cells of one shape share a program, so compiling pays from about this many runs in each.
_RUNS_WORTH_COMPILING = 20


@contextlib.contextmanager
def whatever_the_overlap() -> Iterator[None]:
    """Silences the library's warnings of poor overlap, since such a run counts like any other."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the samples overlap poorly|the effect has no estimate")
        yield


@contextlib.contextmanager
def however_often_it_alarms() -> Iterator[None]:
    """Silences a drift detector's warning of too many alarms, since counting them is the point."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the detector raised")
        yield


def for_a_loop(test: Callable[..., Any], runs: int, **static: Hashable) -> Callable[..., Any]:
    """Returns a test of `cdd_jax` with these options fixed, under `jit` if a cell has many runs.

    Pass a numeric width to the returned function and not here, so that all widths share one
    program. Class labels should be booleans, since traced integer labels are padded to 32 classes.
    """
    # On several devices a direct call compiles too, and only a direct call uses all of them.
    if runs < _RUNS_WORTH_COMPILING or jax.local_device_count() > 1:
        return functools.partial(test, **static)
    return _jitted(test, **static)


@functools.cache
def _jitted(test: Callable[..., Any], **static: Hashable) -> Callable[..., Any]:
    return jax.jit(functools.partial(test, **static))
