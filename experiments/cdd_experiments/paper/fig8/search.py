"""The search behind Fig. 8's adversarial settings, and how much `prior_loss`'s weight matters.

It sees no test image: the last of the training images are held out instead.
"""

import dataclasses

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cdd_experiments.datasets import images, priors
from cdd_experiments.datasets.priors import Prior
from cdd_experiments.experiment import (
    Cell,
    Labels,
    Output,
    Positive,
    Section,
    Settings,
    Several,
    Stored,
)
from cdd_experiments.paper.fig8.autoencoder import scores
from cdd_experiments.paper.fig8.autoencoder.settings import TITLES, Adversary, Regulariser, Training
from cdd_experiments.reporting.presentation import markdown_table

TITLE = "The search for Fig. 8's settings"
# A setting is eligible if its error exceeds the plain autoencoder's by at most this share.
_TOLERATED_EXCESS = 0.1


class Config(Settings):
    priors: Several[Prior]
    training: Training
    regulariser: Regulariser
    weights: Several[Positive]
    adversaries: Several[Adversary]


def cells(config: Config) -> list[Labels]:
    candidates = [
        *({"method": "prior_loss", "prior_loss_weight": weight} for weight in config.weights),
        *(
            {"method": "adversarial", **adversary.model_dump(exclude_none=True)}
            for adversary in config.adversaries
        ),
    ]
    tried = [{**candidate, "prior": prior} for candidate in candidates for prior in config.priors]
    return [{"method": "plain", "prior": config.priors[0]}, *tried]


def run(config: Config, cell: Cell) -> Output:
    from cdd_experiments.paper.fig8.autoencoder import networks, steps, training

    seen, held_out = images.load(config.training.data, validation=True)
    changes = cell.without("method", "prior").labels
    if cell["method"] == "adversarial":
        changes = {"adversary": Adversary(**changes)}
    regulariser = config.regulariser.model_copy(update=changes)
    trainer = steps.Trainer(cell["method"], config.training, regulariser)
    state, _ = training.train(trainer, seen.pixels, dataclasses.replace(cell, checkpoints=None))
    codes = np.asarray(state.model.encode(held_out.pixels))
    error = networks.reconstruction_error(held_out.pixels, state.model.decode(codes))
    return Output([{"error": float(error), "distance": scores.sliced_w2(codes, cell["prior"])}])


def plot(stored: Stored) -> dict[str, Figure]:
    config, tried, figure = stored.config, _tried(stored), Figure(figsize=(6.5, 2.8))
    panels = figure.subplots(1, len(config.priors), sharey=True, squeeze=False)[0]
    for axes, prior in zip(panels, config.priors, strict=True):
        for method, own in tried[tried["prior"] == prior].groupby("method", sort=False):
            axes.semilogy(100 * own["excess"], own["distance"], "o", label=TITLES[method])
        axes.set(title=f"{priors.TITLES[prior]} prior", xlabel="Error over the plain model's (%)")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(_at_two_and_five)
    panels[0].set_ylabel("Sliced W2 to the prior")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return {"trade-off": figure}


def _at_two_and_five(value: float, _position: int) -> str:
    """Labels only the minor ticks of a log axis whose leading digit is 2 or 5."""
    return f"{value:g}" if f"{value:e}".startswith(("2", "5")) else ""


def report(stored: Stored) -> Section:
    config, tried = stored.config, _tried(stored)
    groups = tried.groupby([_setting(row) for _, row in tried.iterrows()], sort=False)
    table = markdown_table(
        [
            "Setting",
            *(f"W2 to {priors.TITLES[prior]}" for prior in config.priors),
            "Error over the plain autoencoder's",
        ],
        (
            [setting, *own["distance"].map("{:.3f}".format), f"{own['excess'].mean():+.1%}"]
            for setting, own in groups
        ),
    )
    text = (
        f"Networks of {config.training.hidden:,} hidden units, trained for "
        f"{config.training.epochs} epochs with one seed, and scored on images held out from the "
        "training set. It compares each method's settings; Fig. 8 compares the methods. Fig. 8 "
        "takes the adversarial setting with the least mean W2 among those "
        f"within {_TOLERATED_EXCESS:.0%} of the plain error: {_best(tried)}."
    )
    finding = (
        f"Over {len(config.adversaries)} settings of the adversarial autoencoder and "
        f"{len(config.weights)} weights of `prior_loss`, the codes' sliced W2 to the prior runs "
        f"from {tried['distance'].min():.3f} to {tried['distance'].max():.3f}."
    )
    caption = "Each setting's distance to the prior, against the error that it adds."
    return Section([], f"{text}\n\n{table}", finding=finding, captions={"trade-off": caption})


def _tried(stored: Stored) -> pd.DataFrame:
    rows, plain = stored.rows, stored.rows["method"] == "plain"
    return rows.assign(excess=rows["error"] / rows["error"][plain].item() - 1)[~plain]


def _best(tried: pd.DataFrame) -> str:
    rivals = tried[tried["method"] == "adversarial"]
    means = rivals.groupby(rivals.apply(_setting, axis=1))[["excess", "distance"]].mean()
    distances = means.loc[means["excess"] <= _TOLERATED_EXCESS, "distance"]
    return f'"{distances.idxmin()}"' if len(distances) else "there is none"


def _setting(row: pd.Series) -> str:
    if row["method"] == "prior_loss":
        return f"{TITLES['prior_loss']}, times {row['prior_loss_weight']:g}"
    scheme = (
        f"own update at {row['encoder_rate']:g}"
        if pd.isna(row.get("weight"))
        else f"weight {row['weight']:g}"
    )
    return (
        f"{TITLES['adversarial']}, {scheme}, discriminator at {row['discriminator_rate']:g}, "
        f"momentum {row['momentum']:g}"
    )
