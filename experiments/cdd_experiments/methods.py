"""The methods that several experiments compare, by their config names."""

from typing import Any

OURS = "conditional_test"
DETECTOR = "drift_detector"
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
