"""A sweep's own rows, figure and report."""

import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("toy")
RESULT = "sweep/rows.csv", "sweep/summary.csv", "sweep/report.md", "sweep/sweep-toy.png"
TOY = "--config-dir=conf", "experiment=toy", "-m", "hydra.sweep.dir=sweep"


def report():
    return Path("sweep/report.md").read_text(encoding="utf-8")


def computed():
    return len(Path("computed").read_text().splitlines())


def test_a_sweep_names_its_failed_jobs_and_a_repeat_completes_it(main, capsys):
    arguments = *TOY, "seed=0,1", "experiment.shift=10,20"
    Path("fail-20-3").touch()
    with pytest.raises(MemoryError):
        main(*arguments)
    failure = "Job 3 (seed=1 experiment.shift=20) failed: MemoryError: no room"
    assert failure in capsys.readouterr().out
    assert failure in report()
    assert set(pd.read_csv("sweep/rows.csv")["job"]) == {0, 2}

    Path("fail-20-3").unlink()
    assert "4 of 4 jobs finished" in main(*arguments)
    assert computed() == 8
    assert "failed" not in report()
    rows = pd.read_csv("sweep/rows.csv")
    assert " ".join(rows) == "job seed experiment.shift size bound run value row.seed"
    assert rows.groupby(["seed", "experiment.shift", "bound"]).size().tolist() == [6] * 4
    assert (rows["value"] == rows["experiment.shift"] + rows["run"]).all()
    # Student's interval for the three values 20, 21 and 22.
    assert "| `size = 3` | 3 | `1` | `20` | 21 [18.5, 23.5] |" in report()

    # The folder stands alone, and loses nothing to deleted runs or a mistyped command.
    kept = {path: path.read_bytes() for path in map(Path, RESULT)}
    shutil.rmtree("outputs")
    Path("sweep/sweep-toy.png").unlink()
    with pytest.raises(SystemExit, match="job 0 has lost its run"):
        main("merge=sweep")
    with pytest.raises(SystemExit, match="did you mean shift"):
        main(*TOY, "experiment.shif=1,2")
    with pytest.raises(SystemExit, match="no job of this command has rows"):
        main(*TOY, "seed=-1,-2")
    main("redraw=sweep")
    assert {path: path.read_bytes() for path in kept} == kept


def test_a_job_that_fails_while_drawing_keeps_its_rows(main, toy):
    toy.write_text(f"{toy.read_text()}\ndef plot(stored): return {{'a': 1 / 0}}\n")
    with pytest.raises(ZeroDivisionError):
        main(*TOY, "seed=0,1")
    assert pd.read_csv("sweep/rows.csv").groupby("seed").size().tolist() == [6, 6]
    assert "Job 1 (seed=1) stored its rows, and then failed: ZeroDivisionError" in report()


def test_merging_without_the_users_module_names_that_cause(main):
    main(*TOY, "seed=0,1")
    sys.modules["toy"] = None
    with pytest.raises(SystemExit, match=r"job 0 cannot be read.*cannot load the module toy"):
        main("merge=sweep")


def test_a_series_that_the_font_lacks_has_a_key(main, toy):
    methods = "def cells(config): return [{'size': 1, 'method': m} for m in ('线性', 'tree')]"
    toy.write_text(f"{toy.read_text()}\n{methods}\n", encoding="utf-8")
    main(*TOY, "experiment.shift=1,2")
    assert "- `series 1` stands for `线性`.\n\n" in report()


def test_swept_text_stays_text_and_no_value_is_nan(main):
    main(*TOY, "experiment.note='=1+1','<b>$x^$|',null")
    notes = pd.read_csv("sweep/rows.csv")["experiment.note"].unique()
    assert list(notes) == ["'=1+1", "<b>$x^$|", "none"]
    assert "| 1 | `<b>$x^$\\|` | [finished]" in report()


def test_the_parts_of_a_run_count_once(main):
    main(*TOY, "parts=2", "part=0,1", "experiment.shift=1,2", "run_dir='at${experiment.shift}'")
    rows = pd.read_csv("sweep/rows.csv")
    assert rows.groupby("experiment.shift").size().to_dict() == {1: 6, 2: 6}
    assert "part" not in rows


def test_a_sweep_overwrites_no_file_of_anothers(main):
    Path("sweep").mkdir()
    Path("sweep/report.md").write_text("mine")
    with pytest.raises(SystemExit, match=r"holds a report\.md that no sweep wrote"):
        main(*TOY, "seed=0,1")
    assert report() == "mine"


def test_a_finished_job_is_computed_again_only_if_its_code_or_rows_have_changed(main, toy):
    main(*TOY)
    main(*TOY)
    assert computed() == 2
    toy.write_text(toy.read_text() + "# An edit.\n")
    main(*TOY)
    assert computed() == 4
    rows = max(Path("outputs/toy").glob("*/rows.csv"))
    rows.write_bytes(rows.read_bytes()[:-2])
    main(*TOY)
    assert computed() == 6
    toy.with_name("helpers.py").write_text("SCALE = 2\n")
    main(*TOY)
    assert computed() == 8


@pytest.mark.slow
def test_a_job_that_is_killed_is_named(main):
    with pytest.raises(SystemExit, match="a job was killed"):
        main(*TOY, "hydra/launcher=cores", "hydra.launcher.n_jobs=2", "experiment.note=killed")
    assert "Job 0 is unfinished: it was killed" in report()
