"""The methods of the paper's Figs. 4 and 6, and what is known of its numbers."""

from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper.selection.config import KL, Config

CRITERIA = ["MIFS", "FOU", "MIM"]
# Average ranks on breast, from the authors' slides. No others are known.
BREAST_RANKS = {
    "vn_correntropy": 2.2,
    "vn_covariance": 3.0,
    "MIM": 3.0,
    "logdet_correntropy": 3.6,
    "FOU": 3.7,
    "MIFS": 5.9,
    KL: 6.5,
    "logdet_covariance": 7.7,
}


def readings(config: Config) -> list[str]:
    """Returns the readings in which all four variants were run; verdicts rest on the first."""
    names = dict.fromkeys(method.partition("/")[2] for method in config.methods)
    return [name for name in names if all(f"{v}/{name}" in config.methods for v in VARIANTS)]


def methods(config: Config, reading: str) -> dict[str, str]:
    """Maps the methods that the paper compares to their names without the reading."""
    rivals = {name: name for name in [*CRITERIA, KL] if name in config.methods}
    return {f"{variant}/{reading}": variant for variant in VARIANTS} | rivals
