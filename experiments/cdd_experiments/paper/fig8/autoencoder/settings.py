"""What a training run depends on."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cdd_experiments.datasets import images
from cdd_experiments.experiment import Count, Positive, Rows, Settings
from cdd_experiments.methods import TITLES as VARIANT_TITLES

Method = Literal["plain", "vn_correntropy", "logdet_correntropy", "prior_loss", "adversarial"]
# Whether training sums an image's squared errors over its pixels, as Eq. 23 does, or averages them.
Reading = Literal["sum", "mean"]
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


class Adversary(Settings):
    """How the adversarial autoencoder is trained.

    With an `encoder_rate`, the encoder has an Adam update of its own to fool the discriminator
    (Makhzani et al., 2015). With a `weight`, that loss joins the error (Tolstikhin et al., 2018).
    """

    discriminator_rate: Positive
    momentum: Annotated[float, Field(ge=0, lt=1)]
    weight: Positive | None = None
    encoder_rate: Positive | None = None

    @model_validator(mode="after")
    def _one_scheme(self) -> Self:
        if (self.weight is None) == (self.encoder_rate is None):
            raise ValueError("give weight or encoder_rate, and set the other to null")
        return self


class Regulariser(Settings):
    """The settings of every method; each reads its own."""

    eq24_weight: Positive
    eq24_width: Positive
    prior_loss_weight: Positive
    prior_loss_draws: Count
    adversary: Adversary
