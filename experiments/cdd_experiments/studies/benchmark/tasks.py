"""The benchmark of `pairwise_divergence` on many tasks of different sizes."""

import jax
import numpy as np
import pandas as pd

import cdd_jax
from cdd_experiments.datasets import power_models
from cdd_experiments.experiment import Cell, Section, target
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.timing import Row, timings

_TARGET_SECONDS = 60
_TARGET_BYTES = 2e9


def measure(config: Config, cell: Cell) -> list[Row]:
    rng, events = cell.rng(), []
    sizes = np.linspace(*config.task_rows, cell["tasks"]).astype(int)
    tasks = [power_models.sample(rng, rng.choice(list("abcd")), n, cell["p"]) for n in sizes]

    def listen(event: str, duration_secs: float, **kwargs: str | int) -> None:
        events.append(event)

    jax.monitoring.register_event_duration_secs_listener(listen)
    rows = timings("vn_correntropy", lambda: cdd_jax.pairwise_divergence(tasks), 1)
    compilations = sum(name.endswith("backend_compile_duration") for name in events)
    return [row | {"compilations": compilations} for row in rows]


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
    fixed = rows["compilations"].nunique() == 1
    claims = [
        target(
            "`pairwise_divergence` of 1,000 tasks at p = 10 within a minute and 2 GB, "
            "with a fixed number of compilations",
            f"{duration(total)}, {row.peak_bytes / 1e9:.2f} GB, {row.compilations:.0f} programs",
            total <= _TARGET_SECONDS and row.peak_bytes <= _TARGET_BYTES and fixed,
            "The time includes compiling.",
        )
        for row in rows.query("tasks == 1000 and p == 10").itertuples()
        for total in [row.seconds + row.compile_seconds]
    ]
    text = (
        f"`pairwise_divergence` at p = {config.task_dimension}, on tasks whose sizes run evenly "
        f"from {config.task_rows[0]:,} to {config.task_rows[1]:,} rows.\n\n{table}"
    )
    return Section(claims, text)
