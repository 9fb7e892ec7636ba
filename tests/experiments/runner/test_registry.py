"""Every registered experiment runs from start to finish."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from cdd_experiments.reporting.presentation import STYLE
from cdd_experiments.runner.registry import EXPERIMENTS, PUBLISHED
from cdd_experiments.runner.reports import QUICK
from cdd_experiments.runner.store import RunFolder
from cdd_experiments.runner.sweeps import measures

# Fewer repetitions of the same work; every method of the quick profile still runs.
SHORTER = {
    "table1": ["readings=[literal,narrow]", "runs=1"],
    "table2": ["runs=2"],
    "fig1": ["runs=2"],
    "fig2": ["mtrl_penalties=[1]"],
    "fig3": ["splits=2"],
    "fig5": ["runs=2"],
    "fig6": ["folds=2"],
    "fig8": ["training.epochs=1", "batches=10"],
    "fig8_search": ["training.epochs=1"],
    "relatedness": ["repeats=2", "rows=30", "nulls.runs=2"],
    "alarms": ["runs=1"],
    "monitoring": ["changes.runs={default:1,conditional:1}", "series.runs=1"],
    "effect": ["generated.runs=2", "generated.inputs=[shifted]"],
    "adaptation": ["seeds=2", "training.steps=20", "problems=[generated]"],
    "calibration": [
        *(f"{kind}_runs={{conditional_test:2,vn_correntropy:2}}" for kind in ("null", "change")),
        "cases.runs.public={conditional_test:1,vn_correntropy:1}",
    ],
    "many_rows": ["runs={conditional_test:2,rcot:1,gcm:1}", "laws=[wave]", "inputs=[mixture]"],
    "groups": [
        "generated.runs.grouped={level:2,power:2,coverage:2}",
        "generated.runs.ungrouped={level:2,coverage:2}",
    ],
    "ksample": ["nulls.runs=[2,2]", "odd.runs=2", "odd.pair_runs=2"],
    "benchmark": [
        "repeats=2",
        "scaling_repeats=2",
        "first_calls.processes=1",
        "direct_rows=[]",
        "loops.rows=[20]",
        "subjects=[conditional_divergence]",
    ],
}


def described(name, column):
    page = (Path(__file__).parents[3] / "docs/columns.md").read_text(encoding="utf-8")
    common, *sections = page.split("\n## ")
    (own,) = [section for section in sections if f"`{name}`" in section.partition("\n")[0]]
    # A word in capitals stands for any name.
    patterns = [
        re.sub("[A-Z]+", r"\\w+", found) for found in re.findall(r"`([\w ]+)`", common + own)
    ]
    return any(re.fullmatch(pattern, column) for pattern in patterns if pattern != r"\w+")


def test_the_command_imports_no_experiment_until_it_needs_one():
    code = "import sys, cdd_experiments.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "cdd_experiments.runner.registry" in loaded
    assert re.findall(r"cdd_experiments\.(?:paper|studies|compare)\S*", loaded) == []


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_quick_profile_writes_a_whole_folder(cdd, name, monkeypatch):
    monkeypatch.setattr("pooch.create", lambda *_, **__: pytest.fail("it tried to download"))
    monkeypatch.setenv("CDD_DATA_DIR", "nothing")
    monkeypatch.setitem(STYLE, "savefig.dpi", 30)
    cdd(f"experiment={name}", "profile=quick", *(f"experiment.{s}" for s in SHORTER.get(name, [])))
    (folder,) = Path("outputs", name).iterdir()
    assert len(pd.read_csv(folder / "rows.csv")) > 0
    figures = {path.stem for path in folder.glob("*.png")}
    assert figures == {path.stem for path in folder.glob("*.pdf")} != set()
    record = json.loads((folder / "run.json").read_text())
    assert record["format_version"] == 1
    assert record["environments"][0].keys() == {"source_sha256", "versions", "device"}
    overview = [Path("outputs/report-quick.md")] if name in PUBLISHED else []
    for page in [*folder.glob("*.md"), *folder.glob("*.tex"), *overview]:
        assert QUICK in page.read_text(encoding="utf-8")
    assert not Path("results").exists()
    # A sweep finds something to compare, in columns that the manual describes.
    run = RunFolder(folder)
    assert measures.summary(run.job(), run.load()).empty == (name == "fig7")
    assert [column for column in run.load().rows if not described(name, column)] == []
