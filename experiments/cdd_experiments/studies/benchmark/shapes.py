"""The benchmark of time and memory over many tables that all differ in shape, beside KCI."""

import math

import numpy as np
import pandas as pd

from cdd_experiments.baselines import causal_learn
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import fresh
from cdd_experiments.studies.benchmark.config import Config, Shapes
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.subjects import WITHOUT_KCI, direct_call, samples_of
from cdd_experiments.studies.benchmark.timing import Row


def measure(config: Config, cell: Cell) -> list[Row]:
    """A cell is one method, and all methods get the same tables."""
    assert config.shapes
    method, shared = cell["method"], cell.without("method")
    if not causal_learn.available([method]):
        return []
    shapes = distinct_shapes(config.shapes, shared.rng())
    calls = (
        direct_call(method, shared, samples_of(shared.rng(1 + table), **shape), 1 + table)
        for table, shape in enumerate(shapes)
    )
    rows = fresh.timings(method, calls)
    return [rows[table] | shape | {"table": table} for table, shape in enumerate(shapes)]


def distinct_shapes(settings: Shapes, rng: np.random.Generator) -> list[dict[str, int]]:
    """Draws each sample's rows and the columns uniformly, and never the same three twice."""
    ranges = settings.ranges()
    counts = [len(sizes) for sizes in ranges.values()]
    chosen = rng.choice(math.prod(counts), settings.tables, replace=False)
    return [
        {name: sizes[i] for (name, sizes), i in zip(ranges.items(), position, strict=True)}
        for position in np.transpose(np.unravel_index(chosen, counts))
    ]


def report(config: Config, rows: pd.DataFrame) -> Section:
    settings = config.shapes
    assert settings
    kci = rows.loc[rows["method"] == "kci", "seconds"]
    marks = sorted({1, *(math.ceil(settings.tables * quarters / 4) for quarters in (1, 2, 3, 4))})

    def line(method: str, own: pd.DataFrame) -> list[str]:
        ours, times = method != "kci", own["seconds"]
        return [
            f"`{method}`" if ours else "KCI",
            duration(times.sum()),
            str(ratio(times, kci, summary=np.sum, paired=True)) if ours and len(kci) else "",
            f"{own['compilations'].sum():.0f}" if ours else "",
            *(f"{own['resident_bytes'].iloc[mark - 1] / 1e6:,.0f} MB" for mark in marks),
        ]

    header = ["Function", "Total time", "Share of KCI's time", "Programs compiled"]
    table = markdown_table(
        [*header, "Memory after table 1", *(f"After {mark:,}" for mark in marks[1:])],
        (line(method, own) for method, own in rows.groupby("method", sort=False)),
    )
    beside_kci = "The intervals resample the tables, each with our time and KCI's."
    text = (
        f"### Tables of many shapes\n\nEach function is called directly on the same "
        f"{settings.tables:,} tables, no two of which have the same shape. Each sample has "
        f"{settings.rows[0]:,} to {settings.rows[1]:,} rows, and there are {settings.columns[0]} "
        f"to {settings.columns[1]} columns, all drawn uniformly. Each function has a new process "
        "to itself on the CPU, so its first call counts and the resident memory is its own. "
        f"{beside_kci if len(kci) else WITHOUT_KCI}\n\n{table}"
    )
    return Section([], text)
