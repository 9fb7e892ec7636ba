import numpy as np
import pandas as pd
import pytest

from cdd_experiments.reporting.rates import rejection_rates


def test_rates_count_a_pvalue_at_the_level_and_have_wilson_intervals():
    rows = pd.DataFrame({"group": "a", "pvalue": [float(np.float32(0.1))] * 81 + [0.102] * 182})
    (rate,) = rejection_rates(rows, ["group"], level=0.1).itertuples()
    # Wilson's interval for 81 of 263, by hand.
    assert (rate.rate, rate.low, rate.high) == pytest.approx((81 / 263, 0.2553, 0.3662), abs=1e-4)


def test_a_nan_pvalue_is_not_counted_either_way():
    with pytest.raises(ValueError, match="NaN"):
        rejection_rates(pd.DataFrame({"group": "a", "pvalue": [0.5, np.nan]}), ["group"], 0.1)
