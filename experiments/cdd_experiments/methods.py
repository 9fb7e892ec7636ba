"""The methods that several experiments compare: their config names, and how a loop calls them."""

import functools
from collections.abc import Callable, Hashable
from typing import Any

import jax

OURS = "conditional_test"
DETECTOR = "drift_detector"
# The paper's four variants: each of two divergences on each of two matrices.
VARIANTS: dict[str, dict[str, Any]] = {
    "vn_correntropy": {"divergence": "von_neumann", "matrix": "correntropy"},
    "logdet_correntropy": {"divergence": "logdet", "matrix": "correntropy"},
    "vn_covariance": {"divergence": "von_neumann", "matrix": "covariance"},
    "logdet_covariance": {"divergence": "logdet", "matrix": "covariance"},
}
TITLES = {
    "vn_correntropy": "vN(C)",
    "logdet_correntropy": "LogDet(C)",
    "vn_covariance": "vN(Σ)",
    "logdet_covariance": "LogDet(Σ)",
    "conditional_kl": "Conditional KL",
    "mtrl": "MTRL",
    OURS: "conditional_test (ours)",
    DETECTOR: "DriftDetector (ours)",
    "perm": "PERM",
    "rcit": "RCIT",
    "kci": "KCI",
}


@functools.cache
def compiled(test: Callable[..., Any], **static: Hashable) -> Callable[..., Any]:
    """Returns a test of `cdd_jax` with these options fixed, which compiles once for each shape.

    Use it where a loop runs many tests of one shape. Pass a numeric width to the returned function
    and not here, so that all widths share one program. Class labels should be booleans, since
    traced integer labels are padded to 32 classes.
    """
    call = functools.partial(test, **static)
    # On several devices a direct call compiles too, and only a direct call uses all of them.
    return jax.jit(call) if jax.local_device_count() == 1 else call
