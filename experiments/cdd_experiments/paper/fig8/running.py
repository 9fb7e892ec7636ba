"""The cells of Fig. 8: one for each trained model, and one for the scores that need no model."""

import functools
import itertools
from typing import NamedTuple, Self

import jax
import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn.metrics import roc_auc_score

from cdd_experiments.datasets import images, priors
from cdd_experiments.datasets.priors import Prior
from cdd_experiments.experiment import Cell, Count, Labels, Output, Settings, Several
from cdd_experiments.paper.fig8.autoencoder import scores
from cdd_experiments.paper.fig8.autoencoder.settings import (
    EQ24,
    TITLES,
    Method,
    Reading,
    Regulariser,
    Training,
)

# The cell that trains nothing, and scores real images and true draws for comparison.
REFERENCE = "reference"
PENALTIES = (*EQ24, "prior_loss")
# The figure of decoded samples has this many images along each side.
GRID = 12
SHOWN_CODES = 4000


# A cell's labels leave these out, so that a first model's checkpoints are in METHOD-PRIOR.
USUAL = {"reading": "sum", "replicate": 0}


class Objective(NamedTuple):
    """What a model is trained to minimise, apart from its prior."""

    method: Method
    reading: Reading = "sum"

    @property
    def title(self) -> str:
        return TITLES[self.method] + (", mean error" if self.reading == "mean" else "")

    def array(self, prior: Prior, kind: str) -> str:
        """Returns the name of one of the first replicate's arrays."""
        reading = " mean" if self.reading == "mean" else ""
        return f"{self.method}{reading} {prior} {kind}"


class Config(Settings):
    methods: Several[Method]
    priors: Several[Prior]
    eq24_priors: Several[Prior]
    training: Training
    regulariser: Regulariser
    samples: Count
    batches: Count
    eq24_readings: Several[Reading] = Field(default=["sum"])
    seeds: Count = 1

    @model_validator(mode="after")
    def _trainable(self) -> Self:
        if idle := [method for method in self.methods if not self.priors_of(method)]:
            raise ValueError(f"{idle[0]} has no prior; add one of priors to eq24_priors")
        return self

    @property
    def objectives(self) -> list[Objective]:
        summed: list[Reading] = ["sum"]
        return [
            Objective(method, reading)
            for method in self.methods
            for reading in (self.eq24_readings if method in EQ24 else summed)
        ]

    def priors_of(self, method: Method) -> list[Prior]:
        """The plain autoencoder ignores its prior, so is trained once."""
        if method == "plain":
            return self.priors[:1]
        return [p for p in self.priors if method not in EQ24 or p in self.eq24_priors]


def cells(config: Config) -> list[Labels]:
    models = [
        {"method": method, "prior": prior, "reading": reading, "replicate": replicate}
        for replicate, (method, reading) in itertools.product(
            range(config.seeds), config.objectives
        )
        for prior in config.priors_of(method)
    ]
    shortened = ({k: v for k, v in model.items() if v != USUAL.get(k)} for model in models)
    return [{"method": REFERENCE}, *shortened]


def run(config: Config, cell: Cell) -> Output:
    return (_reference if cell["method"] == REFERENCE else _model)(config, cell)


def _model(config: Config, cell: Cell) -> Output:
    from cdd_experiments.paper.fig8.autoencoder import networks, steps, training

    data, labels = config.training.data, {**USUAL, **cell.labels}
    seen, test = images.load(data)
    objective = Objective(cell["method"], cell.labels.get("reading", "sum"))
    trainer = steps.Trainer(cell["method"], config.training, config.regulariser, objective.reading)
    state, history = training.train(trainer, seen.pixels, cell)
    codes = np.asarray(state.model.encode(test.pixels))
    rng = cell.without("method", "reading").rng()
    draws = priors.sample(cell["prior"], rng, max(config.samples, GRID**2))
    samples = np.asarray(state.model.decode(draws))
    row = {
        **labels,
        "error": float(networks.reconstruction_error(test.pixels, state.model.decode(codes))),
        **scores.of_codes(codes, config.priors),
        **scores.classifier_view(data, samples[: config.samples]),
        "parameters": networks.parameter_count(state.model, state.discriminator),
        "step_seconds": float(np.median([epoch.step_seconds for epoch in history])),
    }
    if labels["replicate"]:
        return Output([row])
    arrays = {
        "codes": codes[:SHOWN_CODES],
        "samples": np.round(255 * samples[: GRID**2]).astype(np.uint8),
        "errors": np.array([epoch.error for epoch in history]),
    }
    return Output([row], {objective.array(cell["prior"], k): a for k, a in arrays.items()})


def _reference(config: Config, cell: Cell) -> Output:
    """Scores real images, and true draws from each prior as if they were codes."""
    data, rng = config.training.data, cell.rng()
    _, test = images.load(data)
    accuracy = scores.classifier(data).score(*test)
    rows = [{"prior": "none", "accuracy": accuracy, **scores.classifier_view(data, test.pixels)}]
    aucs = [_separation(config, cell, m) for m in config.methods if m in PENALTIES]
    for prior in config.priors:
        draws = [priors.sample(prior, rng, len(test.labels)) for _ in range(10)]
        floors = pd.DataFrame(scores.of_codes(codes, config.priors) for codes in draws).mean()
        separations = {name: value for auc in aucs for name, value in auc[prior].items()}
        rows.append({"prior": prior, **floors.to_dict(), **separations})
    return Output([USUAL | row for row in rows], {"labels": test.labels[:SHOWN_CODES]})


def _separation(config: Config, cell: Cell, method: Method) -> dict[Prior, dict[str, float]]:
    """Returns, for each prior, how often a batch from another is penalised more than its own."""
    from cdd_experiments.paper.fig8.autoencoder import steps

    penalty = functools.partial(steps.penalty, method, config.regulariser)
    penalties = jax.jit(lambda *batches: jax.lax.map(lambda batch: penalty(*batch), batches))
    rng, keys = cell.rng(1), jax.random.split(cell.key(), config.batches)

    def batches(prior: Prior) -> np.ndarray:
        return np.array([priors.sample(prior, rng, config.training.batch) for _ in keys])

    def auc(prior: Prior, other: Prior) -> float:
        values = [penalties(keys, batches(source), batches(prior)) for source in (prior, other)]
        return roc_auc_score(np.repeat([0, 1], config.batches), np.concatenate(values))

    return {
        prior: {f"{method} {other}": auc(prior, other) for other in config.priors if other != prior}
        for prior in config.priors
    }
