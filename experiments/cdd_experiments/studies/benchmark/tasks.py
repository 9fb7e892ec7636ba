"""The benchmark of `pairwise_divergence` on many tasks of different sizes."""

import numpy as np
import pandas as pd

import cdd_jax
from cdd_experiments.datasets import power_models
from cdd_experiments.experiment import Cell, Section
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.timing import Row, timing


def measure(config: Config, cell: Cell) -> list[Row]:
    rng = cell.rng()
    sizes = np.linspace(*config.task_rows, cell["tasks"]).astype(int)
    tasks = [power_models.sample(rng, rng.choice(list("abcd")), n, cell["p"]) for n in sizes]
    return [timing("vn_correntropy", lambda: cdd_jax.pairwise_divergence(tasks))]


def report(config: Config, rows: pd.DataFrame) -> Section:
    table = markdown_table(
        ["Tasks", "Time", "Compilation", "Programs compiled", "Peak memory"],
        (
            [
                f"{row.tasks:,.0f}",
                duration(row.seconds),
                duration(row.compile_seconds),
                f"{row.compilations:.0f}",
                f"{row.peak_bytes / 1e9:.2f} GB",
            ]
            for row in rows.itertuples()
        ),
    )
    text = (
        f"### Many tasks\n\n`pairwise_divergence` is called directly at p = "
        f"{config.task_dimension}, on tasks whose sizes run evenly from {config.task_rows[0]:,} to "
        f"{config.task_rows[1]:,} rows. The time leaves out any compilation, which only a first "
        f"call pays.\n\n{table}"
    )
    return Section([], text)
