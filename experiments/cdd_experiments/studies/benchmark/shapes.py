"""The benchmark of time and memory over many tables that all differ in shape, beside the peers."""

import contextlib
import math

import numpy as np
import pandas as pd

from cdd_experiments.baselines import causal_learn
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.methods import TITLES
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import fresh, turns
from cdd_experiments.studies.benchmark.config import PEERS, Config, Shapes
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.subjects import direct_call, samples_of
from cdd_experiments.studies.benchmark.timing import Row


def measure(config: Config, cell: Cell) -> list[Row]:
    """Each method keeps one process, and they take turns on each table."""
    assert config.shapes
    methods, rows = [*config.subjects, *causal_learn.available(config.peers)], []
    with contextlib.ExitStack() as processes:
        timers = {method: processes.enter_context(fresh.timer(method)) for method in methods}
        for turn, shape in enumerate(distinct_shapes(config.shapes, cell.rng())):
            samples = samples_of(cell.rng(1 + turn), **shape)
            rows += [
                timed(direct_call(method, cell, samples, 1 + turn)) | shape | {"turn": turn}
                for method, timed in timers.items()
            ]
    return rows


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
    methods = dict(list(rows.groupby("method", sort=False)))
    peers = {peer: methods[peer]["seconds"] for peer in PEERS if peer in methods}
    marks = sorted({1, *(math.ceil(settings.tables * quarters / 4) for quarters in (1, 2, 3, 4))})

    def line(method: str, own: pd.DataFrame) -> list[str]:
        ours, times = method not in peers, own["seconds"]
        return [
            f"`{method}`" if ours else TITLES[method],
            duration(times.sum()),
            *(
                str(ratio(times, theirs, summary=np.sum, paired=True)) if ours else ""
                for theirs in peers.values()
            ),
            f"{own['compilations'].sum():.0f}" if ours else "",
            *(f"{own['resident_bytes'].iloc[mark - 1] / 1e6:,.0f} MB" for mark in marks),
        ]

    header = [
        "Function",
        "Total time",
        *(f"Over {TITLES[peer]}" for peer in peers),
        "Programs compiled",
    ]
    table = markdown_table(
        [*header, "Memory after table 1", *(f"After {mark:,}" for mark in marks[1:])],
        (line(method, own) for method, own in methods.items()),
    )
    order = "take turns on each table" if turns.were_taken(rows) else "ran one after another"
    beside_peers = (
        f"The processes {order}. A ratio divides our total time by a rival's, and its interval "
        "resamples the tables."
        if peers
        else "**This run leaves out the rivals**, so there is no ratio to their times."
    )
    text = (
        f"### Tables of many shapes\n\nEach function is called directly on the same "
        f"{settings.tables:,} tables, no two of which have the same shape. Each sample has "
        f"{settings.rows[0]:,} to {settings.rows[1]:,} rows, and there are {settings.columns[0]} "
        f"to {settings.columns[1]} columns, all drawn uniformly. Each function has a new process "
        "to itself on the CPU, so its first call counts and the resident memory is its own. "
        f"{beside_peers}\n\n{table}"
    )
    return Section([], text)
