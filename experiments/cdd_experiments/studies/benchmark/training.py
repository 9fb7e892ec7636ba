"""The benchmark of one training step of Fig. 8's autoencoders."""

import functools
from typing import get_args

import jax
import numpy as np
import pandas as pd

from cdd_experiments.experiment import Cell, Section
from cdd_experiments.paper.fig8.autoencoder.settings import TITLES, Method
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.ratios import ratio
from cdd_experiments.studies.benchmark.timing import Row, seconds


def measure(config: Config, cell: Cell) -> list[Row]:
    """The methods take turns, so that a slow spell of the machine falls on all alike."""
    from cdd_experiments.paper.fig8.autoencoder.steps import Trainer

    assert config.autoencoder
    settings, rng, key = config.autoencoder, cell.rng(), cell.key()
    images = jax.device_put(rng.random((cell["rows"], cell["p"])))
    trainers = {m: Trainer(m, settings.training, settings.regulariser) for m in get_args(Method)}
    draws = {m: jax.device_put(rng.normal(size=(t.draws, 2))) for m, t in trainers.items()}
    states = {method: trainer.start(key, cell["p"]) for method, trainer in trainers.items()}

    def step(method: Method) -> object:
        states[method], _ = trainers[method].step(states[method], key, images, draws[method], 1.0)
        return states[method]

    times = np.array(
        [
            [seconds(functools.partial(step, method)) for method in trainers]
            for _ in range(1 + settings.steps)
        ]
    )
    return [
        {"method": method, "repeat": repeat, "seconds": time, "compile_seconds": own[0] - own[-1]}
        for method, own in zip(trainers, times.T, strict=True)
        for repeat, time in enumerate(own[1:])
    ]


def report(config: Config, rows: pd.DataFrame) -> Section:
    assert config.autoencoder
    times = dict(list(rows.groupby("method", sort=False)["seconds"]))

    def extra(method: str) -> str:
        over = ratio(times[method], times["plain"], paired=True)
        return "" if method == "plain" else over.written(lambda value: f"{value - 1:+.1%}")

    table = markdown_table(
        ["Method", "Time per step", "Over the plain step"],
        ([TITLES[method], duration(own.median()), extra(method)] for method, own in times.items()),
    )
    text = (
        "### A training step\n\nEach time is the median of "
        f"{config.autoencoder.steps} jitted training steps of Fig. 8's autoencoder on "
        f"{rows['rows'].iloc[0]} images of noise. The methods take turns, and the intervals "
        f"resample whole turns.\n\n{table}"
    )
    return Section([], text)
