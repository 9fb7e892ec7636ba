import pytest

from cdd_experiments.baselines import causal_learn
from helpers import two_samples


@pytest.mark.parametrize("method", causal_learn.METHODS)
def test_the_peers_condition_on_x_and_repeat_for_a_seed(method):
    pytest.importorskip("causallearn")
    x1, y1, x2, y2 = two_samples(rows=(150, 150))
    # y differs between the samples, but only through x.
    shifted = causal_learn.pvalue(method, 0, x1, y1, x2 + 0.3, y2 + 0.9)
    assert shifted > 0.05
    assert shifted == causal_learn.pvalue(method, 0, x1, y1, x2 + 0.3, y2 + 0.9)
    assert causal_learn.pvalue(method, 0, x1, y1, x2, y2 + 1.5) < 0.001
