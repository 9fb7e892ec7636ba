import jax
import numpy as np
import pytest

from cdd_jax._arrays.pvalues import min_p, pvalues
from cdd_jax._arrays.running import run


def both_pvalues(values):
    return pvalues(values[:1], values[1:])[0], *min_p(values[None])


@pytest.mark.parametrize("work", [0, np.inf], ids=["numpy", "jax"])
@pytest.mark.parametrize(
    ("level", "permutations"), [(0.01, 999), (0.05, 19), (0.05, 499), (0.05, 999)]
)
@pytest.mark.usefixtures("tolerance")
def test_a_pvalue_that_equals_the_level_is_not_above_it(level, permutations, work):
    larger = round(level * (permutations + 1)) - 1
    values = np.r_[2.0, np.where(np.arange(permutations) < larger, 3, 1)]
    dtype = jax.dtypes.canonicalize_dtype(float)
    for pvalue in run(both_pvalues, values.astype(dtype), work=work):
        assert pvalue <= level
        assert level * (1 - 1e-6) < pvalue.item() <= level
