import shutil
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

from cdd_experiments.experiment import UsageError
from cdd_experiments.paper import table1
from cdd_experiments.runner.store import RunFolder

TINY = (
    "experiment.readings=[literal]",
    "experiment.dimensions=[2]",
    "experiment.methods=[conditional_kl]",
    "experiment.rows=20",
    "experiment.runs=2",
    "experiment.permutations=9",
)


def runs():
    return sorted(Path("outputs/table1").iterdir())


@pytest.fixture
def interrupt(cdd, blank_figure, monkeypatch):
    """Runs a job until five cells are finished; returns the cells computed after that."""

    def interrupt(*overrides):
        computed, run = [], table1.run

        def failing_once(config, cell):
            computed.append(cell)
            if len(computed) == 6:
                raise KeyboardInterrupt
            return run(config, cell)

        monkeypatch.setattr(table1, "run", failing_once)
        with pytest.raises(KeyboardInterrupt):
            cdd(*TINY, *overrides)
        return lambda: len(computed) - 6

    return interrupt


def test_a_resumed_run_computes_only_what_is_missing_or_damaged(cdd, interrupt, monkeypatch):
    computed = interrupt()
    emptied, zeroed, *_ = runs()[0].glob("cells/*.npz")
    emptied.write_bytes(b"")
    zeroed.write_bytes(zeroed.read_bytes()[:300] + bytes(512) + zeroed.read_bytes()[812:])
    # A requeued job may land on a node with another count of cores.
    monkeypatch.setattr("os.cpu_count", lambda: 1000)
    cdd(*TINY)
    assert computed() == 16 - 5 + 2
    cdd(*TINY)
    resumed, whole = runs()
    assert (resumed / "rows.csv").read_bytes() == (whole / "rows.csv").read_bytes()


def test_other_settings_or_a_live_process_get_a_new_folder(cdd, interrupt):
    interrupt()
    (unfinished,) = runs()
    cdd(*TINY, "seed=1")
    with FileLock(unfinished / ".lock"):
        cdd(*TINY)
    assert [RunFolder(path).finished for path in runs()] == [False, True, True]
    other_seed, same_seed = (pd.read_csv(path / "rows.csv") for path in runs()[1:])
    assert not other_seed.equals(same_seed)


def test_a_named_folder_is_never_overwritten(cdd, interrupt):
    interrupt("run_dir=mine")
    with pytest.raises(UsageError, match="other settings"):
        cdd(*TINY, "run_dir=mine", "seed=1")
    with pytest.raises(UsageError, match="unfinished"):
        cdd("redraw=mine")
    Path("notes").mkdir()
    Path("notes/config.yaml").write_text("mine")
    with pytest.raises(UsageError, match="holds other files"):
        cdd(*TINY, "run_dir=notes")


def test_redrawing_computes_nothing(cdd, monkeypatch):
    cdd(*TINY, "run_dir=mine")
    drawn = {path: path.read_bytes() for path in Path("mine").glob("table1.*")}
    assert len(drawn) == 4
    for path in drawn:
        path.unlink()
    monkeypatch.setattr(table1, "run", lambda *_: pytest.fail("it computed a cell"))
    cdd("redraw=mine")
    assert {path: path.read_bytes() for path in drawn} == drawn


def test_the_figures_follow_the_style_and_the_formats(cdd, blank_figure):
    with pytest.raises(UsageError, match="did you mean ggplot"):
        cdd(*TINY, "run_dir=mine", "style=gplot")
    assert not Path("mine").exists()
    cdd(*TINY, "run_dir=mine", "formats=[svg,tiff]")
    drawn = {path.suffix: path.read_bytes() for path in Path("mine").glob("table1.*")}
    assert drawn.keys() == {".png", ".svg", ".tiff", ".md", ".tex"}
    cdd("redraw=mine", "style=dark_background", "formats=pdf")
    assert Path("mine/table1.png").read_bytes() != drawn[".png"]
    assert Path("mine/table1.pdf").exists()


def test_only_a_request_publishes_and_never_a_quick_run(cdd, blank_figure):
    cdd(*TINY, "profile=quick", "run_dir=quick")
    for overrides in ("profile=quick",), ("redraw=quick",):
        with pytest.raises(UsageError, match="quick run cannot be published"):
            cdd(*overrides, "publish=true")
    with pytest.raises(UsageError, match="cannot write inside results"):
        cdd(*TINY, "run_dir=results/table1")
    cdd(*TINY, "run_dir=full")
    assert not Path("results").exists()
    Path("README.md").write_text("mine")
    with pytest.raises(UsageError, match="not written by cdd"):
        cdd("redraw=full", "publish=true", "results_dir=.")
    Path("full/checkpoints").mkdir()
    cdd("redraw=full", "publish=true")
    Path("results/table1/older.png").touch()
    cdd("redraw=full", "publish=true")
    assert not Path("results/table1/older.png").exists()
    assert not Path("results/table1/checkpoints").exists()
    assert Path("results/table1/rows.csv").read_bytes() == Path("full/rows.csv").read_bytes()
    assert "(table1/report.md)" in Path("results/README.md").read_text(encoding="utf-8")
    assert "(table1.png)" in Path("results/table1/report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("run.json", '{"format_version": 99}', "format version 99"),
        ("run.json", "{", "run.json is missing or damaged"),
        ("config.yaml", "[", "config.yaml is missing or damaged"),
        ("arrays.npz", "", "arrays.npz is missing or damaged"),
        ("rows.csv", "reading,p\nliteral,3\n", "rows.csv is missing or damaged"),
    ],
)
def test_a_damaged_or_newer_folder_is_named(cdd, name, contents, message):
    shutil.copytree(Path(__file__).with_name("format_1"), "stored")
    Path("stored", name).write_text(contents)
    with pytest.raises(UsageError, match=message):
        cdd("redraw=stored")


def test_a_file_that_has_lost_only_its_end_is_named(cdd, blank_figure):
    cdd(*TINY, "run_dir=stored")
    # What is left of each file is still valid CSV or YAML.
    for name, lost in ("rows.csv", 2), ("config.yaml", len("  level: 0.1\n")), ("config.yaml", 2):
        whole = Path("stored", name).read_bytes()
        Path("stored", name).write_bytes(whole[:-lost])
        with pytest.raises(UsageError, match=f"{name} is missing or damaged"):
            cdd(*TINY, "run_dir=stored")
        Path("stored", name).write_bytes(whole)


def test_a_format_1_folder_opens(cdd):
    shutil.copytree(Path(__file__).with_name("format_1"), "stored")
    cdd("redraw=stored")
    assert len(RunFolder(Path("stored")).load().rows) == 32
    assert Path("stored/table1.png").exists()


def test_one_command_redraws_every_published_run(cdd, blank_figure):
    with pytest.raises(UsageError, match="holds no runs"):
        cdd("redraw=results")
    cdd(*TINY, "publish=true")
    cdd("experiment=fig7", "publish=true")
    drawn = [*Path("results").glob("*/*.p[nd][gf]"), *Path("results").glob("**/[Rr][Ee]*.md")]
    contents = [path.read_bytes() for path in drawn]
    for path in drawn:
        path.unlink()
    cdd("redraw=results")
    assert len(drawn) == 7
    assert [path.read_bytes() for path in drawn] == contents
    assert "`cdd experiment=fig7`" in Path("results/fig7/report.md").read_text(encoding="utf-8")


def test_skipped_cells_are_computed_later_and_give_the_rows_of_one_run(cdd, blank_figure, capsys):
    cdd(*TINY, "run_dir=later", "skip={first:[a,b]}")
    assert "8 cells were skipped" in capsys.readouterr().out
    assert not RunFolder(Path("later")).finished
    cdd(*TINY, "run_dir=later")
    assert "Resuming: 8 of 16" in capsys.readouterr().out
    cdd(*TINY, "run_dir=whole")
    assert Path("later/rows.csv").read_bytes() == Path("whole/rows.csv").read_bytes()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["skip={first:a}"], "add run_dir"),
        (["skip={frist:a}", "run_dir=later"], "no cell has frist=a"),
    ],
)
def test_a_bad_skip_is_named(cdd, overrides, message):
    with pytest.raises(UsageError, match=message):
        cdd(*TINY, *overrides)
