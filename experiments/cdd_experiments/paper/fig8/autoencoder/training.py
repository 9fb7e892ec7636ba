"""Epochs of training, each of which depends only on the state before it and the cell."""

import time

import jax
import numpy as np
from tqdm import tqdm

from cdd_experiments.datasets import priors
from cdd_experiments.experiment import Cell, UsageError
from cdd_experiments.paper.fig8.autoencoder import checkpoints
from cdd_experiments.paper.fig8.autoencoder.checkpoints import Epoch, History
from cdd_experiments.paper.fig8.autoencoder.networks import Autoencoder, reconstruction_error
from cdd_experiments.paper.fig8.autoencoder.settings import Training
from cdd_experiments.paper.fig8.autoencoder.steps import State, Trainer


def train(trainer: Trainer, pixels: np.ndarray, cell: Cell) -> tuple[State, History]:
    """All cells of one seed and replicate start from the same weights and see the same batches."""
    settings = trainer.training
    shared = cell.without(*(label for label in cell.labels if label != "replicate"))
    if settings.batch > len(pixels):
        raise UsageError(
            f"batch is {settings.batch}, but there are {len(pixels)} images; lower it."
        )
    steps = len(pixels) // settings.batch
    state = trainer.start(shared.key(), pixels.shape[1])
    history: History = []
    if cell.checkpoints:
        state, history = checkpoints.resume(cell.checkpoints, state)

    done, total = steps * len(history), steps * settings.epochs
    with tqdm(None, cell.name, total, leave=False, initial=done, unit="step", delay=1) as progress:
        for epoch in range(len(history), settings.epochs):
            rng, keys = shared.rng(1 + epoch), jax.random.split(shared.key(1 + epoch), steps)
            batches = rng.permutation(len(pixels))[: steps * settings.batch].reshape(steps, -1)
            epoch_losses, seconds = [], []
            for step, (key, batch) in enumerate(zip(keys, batches, strict=True), epoch * steps):
                prior = priors.sample(cell["prior"], rng, trainer.draws)
                start = time.perf_counter()
                state, losses = trainer.step(
                    state, key, pixels[batch], prior, rate_factor(settings, step / total)
                )
                epoch_losses.append(_finite(np.asarray(losses), cell, step))
                seconds.append(time.perf_counter() - start)
                progress.update()
            # A step reports the loss before its update, so the last update is still unchecked.
            _finite(np.asarray(_error(state.model, pixels[batches[0]])), cell, step + 1)
            error, penalty = np.mean(epoch_losses, axis=0).tolist()
            history.append(Epoch(error, penalty, float(np.median(seconds))))
            progress.set_postfix(reconstruction=error, refresh=False)
            if cell.checkpoints:
                checkpoints.save(cell.checkpoints, state, history)
    return state, history


def rate_factor(settings: Training, done: float) -> float:
    """Returns the learning rates' schedule, given the share done: 1, then linearly down to 0."""
    return (1 - done) / max(settings.annealed_share, 1 - done)


@jax.jit
def _error(model: Autoencoder, images: np.ndarray) -> jax.Array:
    return reconstruction_error(images, model.decode(model.encode(images)))


def _finite(losses: np.ndarray, cell: Cell, step: int) -> np.ndarray:
    if not np.isfinite(losses).all():
        raise UsageError(
            f"the loss of {cell.name} is not finite at step {step + 1}; lower the learning rates "
            "or the weights, which starts a new run."
        )
    return losses
