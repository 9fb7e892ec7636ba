import pandas as pd
import pytest

from cdd_experiments.experiment import Stored
from cdd_experiments.paper import fig5


@pytest.mark.parametrize(
    ("rates", "false_alarms", "verdicts"),
    [
        ([0.8, 0.5, 0.8, 0.9], 0.1, ["reproduced"]),
        ([0.85, 0.8, 0.5, 0.5], 0.1, ["partly"]),
        # The lead of our ladder is no credit to the paper.
        ([0.5, 0.5, 0.9, 0.5], 0.2, ["not reproduced"]),
    ],
)
def test_fig5_verdicts_follow_the_rows(configure, with_power, rates, false_alarms, verdicts):
    methods = ["vn_correntropy", "mmd", "vn_ladder", "mmd_several"]

    def power(rows):
        judged = (rows["family"] == "student") & (rows["dimension"] == 100)
        power = rows["method"].map(dict(zip(methods, rates, strict=True))).where(judged, 0.4)
        return power.mask(rows["second"].isin([1, 3]), false_alarms)

    config = configure("experiment=fig5")[0].experiment
    points = pd.DataFrame(fig5.cells(config)).merge(pd.DataFrame({"method": methods}), how="cross")
    section = fig5.report(Stored(config, with_power(points, power), {}))
    assert [claim.verdict for claim in section.claims] == verdicts
    assert f"power of {rates[0]:.2f} and its rival MMD has {rates[1]:.2f}" in section.finding
    assert f"The paired difference is {rates[2] - rates[3]:.2f} [" in section.text
    assert f"MMD, median width {false_alarms:.3f} [" in section.text
