"""Table 2 as the paper prints it. It does not say which HDDM it ran; we set it beside HDDM-A."""

import pandas as pd

MEASURES = ["precision", "recall", "delay", "accuracy"]
PAPER = pd.DataFrame(
    [
        ("digits08", "ddm", 0.49, 0.50, 50, 89.22),
        ("digits08", "eddm", 0.69, 0.82, 230, 92.60),
        ("digits08", "hddm_a", 1, 0.83, 133, 97.47),
        ("digits08", "perm", 0.81, 0.88, 99, 97.81),
        ("digits08", "vn_covariance", 0.77, 1, 43, 92.82),
        ("digits08", "logdet_covariance", 0.83, 1, 113, 93.43),
        ("digits08", "vn_correntropy", 0.80, 1, 60, 90.07),
        ("digits08", "logdet_correntropy", 0.77, 1, 53, 92.23),
        ("insects", "ddm", 0.83, 0.83, 25, 67.47),
        ("insects", "eddm", 0.47, 1, 46, 63.23),
        ("insects", "hddm_a", 1, 1, 15, 76.94),
        ("insects", "perm", 0.50, 1, 31, 71.98),
        ("insects", "vn_covariance", 0.50, 1, 11, 72.11),
        ("insects", "logdet_covariance", 0.47, 1, 21, 75.94),
        ("insects", "vn_correntropy", 0.50, 1, 11, 72.52),
        ("insects", "logdet_correntropy", 0.49, 1, 23, 77.02),
    ],
    columns=["stream", "method", *MEASURES],
).set_index(["stream", "method"])
