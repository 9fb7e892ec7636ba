"""One training step of each method."""

import dataclasses
import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from jax import Array

import cdd_jax
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper.fig8.autoencoder.networks import (
    CODE,
    Autoencoder,
    Perceptron,
    reconstruction_error,
)
from cdd_experiments.paper.fig8.autoencoder.settings import (
    EQ24,
    Adversary,
    Method,
    Reading,
    Regulariser,
    Training,
)


class State(NamedTuple):
    """The networks, and Adam's `moments` for each part that has an update of its own."""

    model: Autoencoder
    discriminator: Perceptron | None
    moments: dict[str, optax.OptState]


class Losses(NamedTuple):
    """The reconstruction error (Eq. 23), and the penalty on the codes."""

    error: Array
    penalty: Array


@dataclasses.dataclass(frozen=True)
class Trainer:
    method: Method
    training: Training
    regulariser: Regulariser
    reading: Reading = "sum"

    @property
    def draws(self) -> int:
        """How many draws from the prior a step takes."""
        per_code = self.regulariser.prior_loss_draws if self.method == "prior_loss" else 1
        return per_code * self.training.batch

    def start(self, key: Array, pixels: int) -> State:
        rngs, hidden, adam = nnx.Rngs(key), self.training.hidden, optax.scale_by_adam()
        model = Autoencoder(pixels, hidden, rngs)
        if self.method != "adversarial":
            return State(model, None, {"model": adam.init(model)})
        discriminator = Perceptron(CODE, hidden, 1, rngs)
        parts = {"model": model, "discriminator": discriminator}
        if self.regulariser.adversary.encoder_rate:
            parts["encoder"] = model.encoder
        return State(model, discriminator, {name: adam.init(part) for name, part in parts.items()})

    @functools.partial(jax.jit, static_argnums=0, donate_argnums=1)
    def step(
        self, state: State, key: Array, images: Array, prior: Array, rate_factor: float
    ) -> tuple[State, Losses]:
        """Returns the next state, and the losses before the update.

        Every learning rate is multiplied by `rate_factor`.
        """
        adversary = self.regulariser.adversary
        divisor = images.shape[1] if self.reading == "mean" else 1

        def loss(model: Autoencoder) -> tuple[Array, tuple[Losses, Array]]:
            codes = model.encode(images)
            error = reconstruction_error(images, model.decode(codes))
            code_penalty = penalty(self.method, self.regulariser, key, codes, prior)
            if state.discriminator and adversary.weight:
                code_penalty = adversary.weight * fooling_loss(state.discriminator, codes)
            return error / divisor + code_penalty, (Losses(error, code_penalty), codes)

        gradient, (losses, codes) = jax.grad(loss, has_aux=True)(state.model)
        rate = rate_factor * self.training.learning_rate
        model, moments = _adam(state.model, gradient, state.moments["model"], rate)
        after = State(model, state.discriminator, state.moments | {"model": moments})
        if state.discriminator and adversary.weight:
            return _update_discriminator(adversary, after, codes, prior, rate_factor), losses
        if state.discriminator:
            after, fooling = adversarial_updates(adversary, after, images, prior, rate_factor)
            return after, losses._replace(penalty=fooling)
        return after, losses


def adversarial_updates(
    adversary: Adversary, state: State, images: Array, prior: Array, rate_factor: float
) -> tuple[State, Array]:
    """Updates the discriminator, then the encoder to fool it; also returns the encoder's loss."""
    assert adversary.encoder_rate
    codes, pull_back = jax.vjp(lambda encoder: encoder(images), state.model.encoder)
    model, discriminator, moments = _update_discriminator(
        adversary, state, codes, prior, rate_factor
    )
    fooling, code_gradient = jax.value_and_grad(fooling_loss, argnums=1)(discriminator, codes)
    (gradient,) = pull_back(code_gradient)
    model, rate = nnx.clone(model), rate_factor * adversary.encoder_rate
    model.encoder, encoder_moments = _adam(
        model.encoder, gradient, moments["encoder"], rate, adversary.momentum
    )
    return State(model, discriminator, moments | {"encoder": encoder_moments}), fooling


def _update_discriminator(
    adversary: Adversary, state: State, codes: Array, prior: Array, rate_factor: float
) -> State:
    gradient = jax.grad(discriminator_loss)(state.discriminator, codes, prior)
    rate, moments = rate_factor * adversary.discriminator_rate, state.moments["discriminator"]
    discriminator, moments = _adam(state.discriminator, gradient, moments, rate, adversary.momentum)
    return State(state.model, discriminator, state.moments | {"discriminator": moments})


def penalty(method: Method, settings: Regulariser, key: Array, codes: Array, prior: Array) -> Array:
    if method == "prior_loss":
        return settings.prior_loss_weight * cdd_jax.prior_loss(key, codes, prior)
    if method in EQ24:
        return settings.eq24_weight * cdd_jax.marginal_divergence(
            codes,
            prior,
            width=settings.eq24_width,
            standardize=False,
            symmetric=False,
            **VARIANTS[method],
        )
    return jnp.zeros((), codes.dtype)


def discriminator_loss(discriminator: Perceptron, codes: Array, prior: Array) -> Array:
    return fooling_loss(discriminator, prior) + nnx.softplus(discriminator(codes)).mean()


def fooling_loss(discriminator: Perceptron, codes: Array) -> Array:
    return nnx.softplus(-discriminator(codes)).mean()


def _adam(
    network: optax.Params,
    gradient: optax.Updates,
    moments: optax.OptState,
    rate: float,
    momentum: float = 0.9,
) -> tuple[optax.Params, optax.OptState]:
    direction, moments = optax.scale_by_adam(b1=momentum).update(gradient, moments)
    return optax.apply_updates(network, optax.tree.scale(-rate, direction)), moments
