"""Table 1 as printed in Yu et al., IJCAI 2020."""

import numpy as np
import pandas as pd

from cdd_experiments.datasets.power_models import MODELS
from cdd_experiments.methods import OURS

_POWER = {
    ("conditional_kl", 3): [[0.09, 1, 1, 1], [1, 0.07, 1, 1], [1, 1, 0.12, 1], [1, 1, 1, 0.07]],
    ("vn_correntropy", 3): [
        [0.04, 1, 1, 1],
        [1, 0.07, 1, 0.96],
        [1, 1, 0.13, 0.97],
        [1, 0.96, 0.97, 0.09],
    ],
    ("logdet_correntropy", 3): [
        [0.06, 1, 1, 1],
        [1, 0.09, 1, 0.92],
        [1, 1, 0.12, 0.91],
        [1, 0.94, 0.97, 0.07],
    ],
    ("conditional_kl", 30): [
        [0.12, 0.67, 1, 1],
        [0.60, 0.14, 1, 1],
        [1, 1, 0.09, 0.34],
        [1, 1, 0.34, 0.07],
    ],
    ("vn_correntropy", 30): [
        [0.04, 1, 1, 1],
        [1, 0.10, 1, 1],
        [1, 1, 0.11, 0.67],
        [1, 1, 0.58, 0.14],
    ],
    ("logdet_correntropy", 30): [
        [0.10, 1, 1, 1],
        [1, 0.10, 1, 1],
        [1, 1, 0.06, 0.60],
        [1, 1, 0.50, 0.13],
    ],
}


def beside_paper(rates: pd.DataFrame) -> pd.DataFrame:
    """Adds the `paper`'s power and our absolute `gap` from it; NaN where it printed none.

    Our own test is set beside the best of the paper's three, off the diagonal, and has no gap.
    """

    def printed(method: str, p: int, first: str, second: str) -> float:
        any_method = method == OURS and first != second
        powers = [
            table[MODELS.index(first)][MODELS.index(second)]
            for (name, dimension), table in _POWER.items()
            if dimension == p and (name == method or any_method)
        ]
        return max(powers, default=np.nan)

    entries = rates[["method", "p", "first", "second"]].itertuples(index=False)
    paper = [printed(*entry) for entry in entries]
    gap = (rates["rate"] - paper).abs().where(rates["method"] != OURS)
    return rates.assign(paper=paper, gap=gap)
