"""The cells of Fig. 8: one for each trained model, and one for the scores that need no model."""

import functools
from typing import Self

import jax
import numpy as np
from pydantic import model_validator
from sklearn.metrics import roc_auc_score

from cdd_experiments.datasets import images, priors
from cdd_experiments.datasets.priors import Prior
from cdd_experiments.experiment import Cell, Count, Labels, Output, Settings, Several
from cdd_experiments.paper.fig8.autoencoder import scores
from cdd_experiments.paper.fig8.autoencoder.settings import EQ24, Method, Regulariser, Training

# The cell that trains nothing, and scores real images and true draws for comparison.
REFERENCE = "reference"
PENALTIES = (*EQ24, "prior_loss")
# The figure of decoded samples has this many images along each side.
GRID = 12
SHOWN_CODES = 4000


class Config(Settings):
    methods: Several[Method]
    priors: Several[Prior]
    eq24_priors: Several[Prior]
    training: Training
    regulariser: Regulariser
    samples: Count
    batches: Count

    @model_validator(mode="after")
    def _trainable(self) -> Self:
        if idle := [method for method in self.methods if not self.priors_of(method)]:
            raise ValueError(f"{idle[0]} has no prior; add one of priors to eq24_priors")
        return self

    def priors_of(self, method: Method) -> list[Prior]:
        """The plain autoencoder ignores its prior, so is trained once."""
        if method == "plain":
            return self.priors[:1]
        return [p for p in self.priors if method not in EQ24 or p in self.eq24_priors]


def cells(config: Config) -> list[Labels]:
    models = [{"method": m, "prior": p} for m in config.methods for p in config.priors_of(m)]
    return [{"method": REFERENCE}, *models]


def run(config: Config, cell: Cell) -> Output:
    return (_reference if cell["method"] == REFERENCE else _model)(config, cell)


def _model(config: Config, cell: Cell) -> Output:
    from cdd_experiments.paper.fig8.autoencoder import networks, steps, training

    data = config.training.data
    seen, test = images.load(data)
    trainer = steps.Trainer(cell["method"], config.training, config.regulariser)
    state, history = training.train(trainer, seen.pixels, cell)
    codes = np.asarray(state.model.encode(test.pixels))
    draws = priors.sample(cell["prior"], cell.without("method").rng(), max(config.samples, GRID**2))
    samples = np.asarray(state.model.decode(draws))
    row = {
        "error": float(networks.reconstruction_error(test.pixels, state.model.decode(codes))),
        **{f"to {prior}": scores.sliced_w2(codes, prior) for prior in config.priors},
        **scores.classifier_view(data, samples[: config.samples]),
        "parameters": networks.parameter_count(state.model, state.discriminator),
        "step_seconds": float(np.median([epoch.step_seconds for epoch in history])),
    }
    arrays = {
        "codes": codes[:SHOWN_CODES],
        "samples": np.round(255 * samples[: GRID**2]).astype(np.uint8),
        "errors": np.array([epoch.error for epoch in history]),
    }
    name = f"{cell['method']} {cell['prior']}"
    return Output([row], {f"{name} {kind}": array for kind, array in arrays.items()})


def _reference(config: Config, cell: Cell) -> Output:
    """Scores real images, and true draws from each prior as if they were codes."""
    data, rng = config.training.data, cell.rng()
    _, test = images.load(data)
    accuracy = scores.classifier(data).score(*test)
    rows = [{"prior": "none", "accuracy": accuracy, **scores.classifier_view(data, test.pixels)}]
    aucs = [_separation(config, cell, m) for m in config.methods if m in PENALTIES]
    for prior in config.priors:
        draws = [priors.sample(prior, rng, len(test.labels)) for _ in range(10)]
        distances = {
            f"to {other}": float(np.mean([scores.sliced_w2(codes, other) for codes in draws]))
            for other in config.priors
        }
        separations = {name: value for auc in aucs for name, value in auc[prior].items()}
        rows.append({"prior": prior, **distances, **separations})
    return Output(rows, {"labels": test.labels[:SHOWN_CODES]})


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
