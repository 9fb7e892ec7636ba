"""What a training run depends on."""

from typing import Annotated, Literal

from pydantic import Field

from cdd_experiments.datasets import images
from cdd_experiments.experiment import Count, Positive, Rows, Settings
from cdd_experiments.methods import TITLES as VARIANT_TITLES

Method = Literal["plain", "vn_correntropy", "logdet_correntropy", "prior_loss", "adversarial"]
Momentum = Annotated[float, Field(ge=0, lt=1)]
EQ24 = ("vn_correntropy", "logdet_correntropy")
TITLES = {
    "plain": "Plain autoencoder",
    **{method: f"Eq. 24, {VARIANT_TITLES[method]}" for method in EQ24},
    "prior_loss": "prior_loss (ours)",
    "adversarial": "Adversarial",
}


class Training(Settings):
    """What all methods have in common."""

    data: images.Name
    hidden: Count
    batch: Rows
    epochs: Count
    learning_rate: Positive
    annealed_share: Annotated[float, Field(ge=0, le=1)]


class Regulariser(Settings):
    """The settings of every method; each reads its own."""

    eq24_weight: Positive
    eq24_width: Positive
    prior_loss_weight: Positive
    prior_loss_draws: Count
    discriminator_rate: Positive
    encoder_rate: Positive
    adversarial_momentum: Momentum
