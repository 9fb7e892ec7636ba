from pathlib import Path

import pytest

from cdd_experiments.experiment import UsageError
from cdd_experiments.paper import table1
from cdd_experiments.runner.folders import held
from cdd_experiments.runner.store import RunFolder

pytestmark = pytest.mark.usefixtures("blank_figure")
# These runs have the quick profile's shape, and so share its compilation.
SMALL = (
    "profile=quick",
    "experiment.readings=[literal]",
    "experiment.methods=[logdet_correntropy]",
    "experiment.runs=2",
)
SPLIT = (*SMALL, "parts=3", "run_dir=split")


def assert_equals_a_single_run(cdd, *overrides):
    cdd(*SMALL, *overrides, "run_dir=whole")
    for name in "rows.csv", "config.yaml", "table1.md":
        assert Path("split", name).read_bytes() == Path("whole", name).read_bytes()


def test_a_merge_names_the_cells_of_a_failed_part_and_a_repeat_computes_only_those(
    cdd, monkeypatch
):
    computed, run = [], table1.run

    def failing_once(config, cell):
        computed.append(cell.name)
        if len(computed) == 2:
            raise MemoryError
        return run(config, cell)

    monkeypatch.setattr(table1, "run", failing_once)
    with pytest.raises(MemoryError):
        cdd(*SPLIT, "part=1")
    cdd(*SPLIT, "part=2")
    cdd(*SPLIT, "part=0")
    with pytest.raises(UsageError, match="lacks 4 cells") as error:
        cdd("merge=split")
    before = len(computed)
    # The repeat may be split in another way.
    cdd(*SMALL, "run_dir=split")
    assert str(error.value).endswith("; ".join(computed[before:]))
    assert len(computed) == 16 + 1
    assert_equals_a_single_run(cdd)


def test_a_merge_finishes_a_run_whose_last_job_died_at_the_end(cdd, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(RunFolder, "finish", lambda *_: 1 / 0)
        cdd(*SPLIT, "part=0")
        cdd(*SPLIT, "part=1")
        with pytest.raises(ZeroDivisionError):
            cdd(*SPLIT, "part=2")
    cdd("merge=split")
    assert_equals_a_single_run(cdd)


def test_a_merge_keeps_cells_that_its_installation_does_not_list(cdd, monkeypatch):
    cdd(*SPLIT, "part=0")
    cdd(*SPLIT, "part=1")
    with monkeypatch.context() as patch:
        patch.setattr(table1, "cells", lambda config, every=table1.cells: every(config)[:2])
        with pytest.raises(UsageError, match="holds 9 cells that this installation would leave"):
            cdd("merge=split")
    assert len(list(Path("split/cells").iterdir())) == 11


def test_a_part_refuses_other_settings_and_its_own_double(cdd):
    cdd(*SPLIT, "part=0")
    with pytest.raises(UsageError, match="other settings"):
        cdd(*SPLIT, "part=1", "seed=1")
    with held(RunFolder(Path("split")), part="1-of-3"):
        with pytest.raises(UsageError, match="another process"):
            cdd(*SPLIT, "part=1")
        cdd(*SPLIT, "part=2")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("launcher", "method"), [("cores", "logdet_correntropy"), ("submitit_local", "conditional_kl")]
)
def test_a_launcher_gives_a_single_runs_numbers_though_one_job_fails(
    launcher, method, command, cdd
):
    methods = f"experiment.methods=[{method}]"
    jobs = ["-m", f"hydra/launcher={launcher}", "parts=2", "part=2,0,1", "run_dir=split"]
    process = command(*jobs, *SMALL, methods)
    _, errors = process.communicate(timeout=300)
    assert process.returncode == 1
    assert errors.endswith("cdd: part is 2; it should be below parts, 2.\n")
    assert Path("split/table1.png").exists()
    (sweep,) = Path("outputs/sweeps").iterdir()
    assert "Job 0 (part=2) failed" in (sweep / "report.md").read_text(encoding="utf-8")
    assert len((sweep / "rows.csv").read_text().splitlines()) == 1 + 16 * 2
    assert_equals_a_single_run(cdd, methods)


@pytest.mark.parametrize("setting", ["partition=short", "gpus_per_node=1", "gres=gpu:a100:1"])
def test_the_slurm_config_builds(configure, setting):
    # Hydra checks each key against submitit's own schema.
    configure("hydra/launcher=slurm", f"hydra.launcher.{setting}")
