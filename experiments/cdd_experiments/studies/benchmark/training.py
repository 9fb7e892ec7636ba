"""The benchmark of one training step of Fig. 8's autoencoders."""

import functools
from typing import get_args

import jax
import numpy as np
import pandas as pd

from cdd_experiments.experiment import Cell, Section, target
from cdd_experiments.paper.fig8.autoencoder.settings import TITLES, Method
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.timing import TOGETHER, Row, seconds

_TARGET_EXTRA = 0.1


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
        {"method": method, "seconds": np.median(own[1:]), "compile_seconds": own[0] - own[-1]}
        for method, own in zip(trainers, times.T, strict=True)
    ]


def report(config: Config, rows: pd.DataFrame) -> Section:
    assert config.autoencoder
    times = rows.set_index("method")["seconds"]
    extra = times / times["plain"] - 1
    table = markdown_table(
        ["Method", "Time per step", "Over the plain step"],
        (
            [TITLES[method], duration(time), f"{extra[method]:+.0%}"]
            for method, time in times.items()
        ),
    )
    claim = target(
        f"`prior_loss` adds at most {_TARGET_EXTRA:.0%} to a plain training step",
        f"{extra['prior_loss']:+.1%}",
        extra["prior_loss"] <= _TARGET_EXTRA,
        TOGETHER,
    )
    text = (
        f"One training step of Fig. 8's autoencoder on {rows['rows'].iloc[0]} images of noise: the "
        f"median of {config.autoencoder.steps}, with the methods taking turns.\n\n{table}"
    )
    return Section([claim], text)
