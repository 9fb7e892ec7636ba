import pytest

from cdd_experiments.experiment import UsageError
from cdd_experiments.runner.registry import EXPERIMENTS


@pytest.mark.parametrize("name", EXPERIMENTS)
@pytest.mark.parametrize("profile", ["paper", "quick"])
def test_every_config_builds_distinct_cells(configure, name, profile):
    job, _ = configure(f"experiment={name}", f"profile={profile}")
    cells = [tuple(cell.items()) for cell in job.module.cells(job.experiment)]
    assert len(set(cells)) == len(cells) > 0


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("+experiment.misspelt=1", "no key experiment.misspelt"),
        ("+sead=1", "no key sead"),
        ("experiment.runs=0", "experiment.runs is 0; it should be greater than or equal to 1"),
        ("experiment.level=1.5", "experiment.level is 1.5; it should be less than 1"),
        ("experiment.rows=many", "experiment.rows is 'many'; it should be a valid integer"),
        ("experiment.dimensions=[3,3]", "no value twice"),
        ("experiment.readings=[mine]", "'mine'; choose from literal"),
        ("experiment.data.literal.width=true", "experiment.data.literal.width is True"),
        ("dtype=float16", "dtype is 'float16'; it should be 'float32' or 'float64'"),
        ("parts=2", "add run_dir"),
        ("part=1", "part is 1; it should be below parts, 1"),
        ("~experiment.runs", "experiment.runs is missing"),
    ],
)
def test_bad_values_are_named(configure, override, message):
    with pytest.raises(UsageError, match=message):
        configure(override)
