import numpy as np

from cdd_experiments.baselines import perm


def test_perm_alarms_once_within_a_window_of_a_change(flipped):
    rng, x, y = np.random.default_rng(0), flipped.x[350:450], flipped.y[350:450]
    assert perm.rejects(rng, x, y, 19, 0.05)
    assert not perm.rejects(rng, x, np.zeros(100, int), 19, 0.5)
    windows = {"window": 50, "stride": 25, "permutations": 199, "false_alarm_interval": 5000}
    (row,) = np.flatnonzero(perm.scan(rng, flipped.x, flipped.y, **windows))
    assert 400 <= row < 450
