import numpy as np

from cdd_experiments.reporting import drift_scores


def test_scores_match_a_case_worked_by_hand():
    assert drift_scores.scores([100, 300], [50, 110, 120, 390], 50) == (0.25, 0.5, 10)
    assert drift_scores.hits([100, 120], [130], 50) == {120: 130}
    np.testing.assert_equal(tuple(drift_scores.scores([100], [], 50)), (np.nan, 0, np.nan))
