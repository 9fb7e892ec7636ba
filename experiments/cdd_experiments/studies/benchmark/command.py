"""The benchmark of `cdd experiment=compare` as a whole process, beside redrawing its result."""

import functools
import tempfile
from pathlib import Path

import pandas as pd

from cdd_experiments.experiment import Cell, Section
from cdd_experiments.reporting.presentation import duration
from cdd_experiments.studies.benchmark import fresh
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.subjects import draw
from cdd_experiments.studies.benchmark.timing import Row, seconds

_CDD = ["-c", "from cdd_experiments.cli import main; main()"]


def measure(config: Config, cell: Cell) -> list[Row]:
    assert config.command
    rows = []
    for repeat in range(config.command.repeats):
        with tempfile.TemporaryDirectory() as folder:
            for method, overrides in commands(cell, Path(folder)).items():
                call = functools.partial(fresh.python, method, [*_CDD, *overrides])
                rows.append({"method": method, "repeat": repeat, "seconds": seconds(call)})
    return rows


def commands(cell: Cell, folder: Path) -> dict[str, list[str]]:
    """Writes the two files, and returns the overrides that compare them and then redraw the run."""
    x1, y1, x2, y2 = draw(cell)
    for name, x, y in ("first", x1, y1), ("second", x2, y2):
        table = pd.DataFrame(x).add_prefix("x").assign(y=y)
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.6g")
    compare = [
        "experiment=compare",
        *(f"experiment.{name}='{folder / name}.csv'" for name in ("first", "second")),
        "experiment.target=y",
        f"run_dir='{folder / 'run'}'",
        f"output_dir='{folder / 'outputs'}'",
    ]
    return {"compare": compare, "redraw": [f"redraw='{folder / 'run'}'"]}


def report(config: Config, rows: pd.DataFrame) -> Section:
    settings = config.command
    assert settings
    compare, redraw = (rows.loc[rows["method"] == m, "seconds"] for m in ("compare", "redraw"))
    text = (
        f"### The compare command\n\n`cdd experiment=compare` takes {duration(compare.median())} "
        f"as a whole process, on two CSV files of {settings.rows:,} rows with {settings.columns} "
        "columns and a target. `cdd redraw` on its run makes the same imports, figure and report "
        f"without reading or testing the files, and takes {duration(redraw.median())}. The "
        f"comparison thus takes {ratio(compare, redraw)} times as long. Both run on the CPU with "
        f"an empty compilation cache, and each time is the median of {settings.repeats} processes "
        "that took turns."
    )
    return Section([], text)
