"""Fig. 8's verdicts and tables."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from cdd_experiments.datasets import images, priors
from cdd_experiments.experiment import Claim, Section, Stored, verdict
from cdd_experiments.paper.fig8.autoencoder import scores
from cdd_experiments.paper.fig8.autoencoder.settings import EQ24, TITLES
from cdd_experiments.paper.fig8.running import PENALTIES, REFERENCE, USUAL, Config, Objective
from cdd_experiments.reporting.presentation import duration, markdown_table

_MODEL = ["method", "reading", "prior"]
_PAPERS_PRIORS = ["gaussian", "laplace"]
# The shares of the parameters that must be saved for "much fewer" to hold, and to hold in part.
_MUCH_FEWER = 0.5
_FEWER = 0.1
_CAPTIONS = {
    "codes": "The codes of held-out images, for each way of training and each prior. The contours "
    "hold 50, 90 and 99% of the prior, and the panels' scales differ.",
    "samples": "Images decoded from draws of the prior.",
    "training": "Each model's reconstruction error during training.",
}
# A table's heading for each column of the rows, and how to write its values.
Columns = Mapping[str, tuple[str, Callable[[Any], str]]]


def report(stored: Stored) -> Section:
    config = stored.config
    # Older runs have one reading and one replicate, and no column for either.
    rows = stored.rows.assign(**{k: v for k, v in USUAL.items() if k not in stored.rows})
    reference = rows[rows["method"] == REFERENCE].set_index("prior")
    parts = [
        _protocol(config),
        _codes(config, rows),
        *_effect_of_the_prior(config, rows),
        *_beside_the_adversary(config, rows),
        _samples(config, rows, reference),
        _separations(config, reference),
    ]
    claims = [*_prior_claim(config, rows, reference), *_parameter_claim(rows)]
    text = "\n\n".join(filter(None, parts))
    return Section(claims, text, finding=_finding(config, rows), captions=_CAPTIONS)


def _finding(config: Config, rows: pd.DataFrame) -> str:
    prior = config.priors[0]
    means = rows[rows["prior"] == prior].groupby(["method", "reading"]).mean(numeric_only=True)
    least = means.groupby("method").min()
    best = least[f"to {prior}"]
    names = {"Eq. 24 at its best": EQ24, "our `prior_loss`": ["prior_loss"]}
    names["a discriminator"] = ["adversarial"]
    entries = [
        f"{found.min():.2f} with {name}"
        for name, methods in names.items()
        if len(found := best.filter(methods))
    ]
    if len(best.filter(EQ24)) and (column := f"centred to {prior}") in least:
        entries[0] += f" ({least[column].filter(EQ24).min():.2f} once centred)"
    opening = f"The distance from an autoencoder's codes to the {priors.TITLES[prior]} prior is "
    return f"{opening}{', '.join(entries)}." if entries else ""


def _prior_claim(config: Config, rows: pd.DataFrame, reference: pd.DataFrame) -> Iterator[Claim]:
    objectives = [objective for objective in config.objectives if objective.method in EQ24]
    if not objectives or not set(_PAPERS_PRIORS) <= set(config.priors_of(objectives[0].method)):
        return
    means = rows.groupby(_MODEL).mean()
    apart = reference.loc["gaussian", "to laplace"]
    texts, matches, holds = [], [], False
    for objective in objectives:
        entries = []
        for centring in ["", "centred "] if "centred to gaussian" in rows else [""]:
            columns = [f"{centring}to {prior}" for prior in _PAPERS_PRIORS]
            table = means.loc[objective].loc[_PAPERS_PRIORS, columns].to_numpy()
            own, other = table.diagonal(), table[:, ::-1].diagonal()
            matched = own < other.clip(max=apart)
            holds |= matched.all() and objective.reading == "sum" and not centring
            # Column i of the other row says how near prior i is without training on it.
            matches += [
                f"{objective.title}, matches the {priors.TITLES[_PAPERS_PRIORS[i]]} prior"
                f"{' once centred' * bool(centring)}; trained with the other prior, its distance "
                f"to that one is {table[1 - i, i]:.3f}."
                for i in matched.nonzero()[0]
            ]
            entries.append(f"{centring}{own[0]:.3f} / {own[1]:.3f}")
        texts.append(f"{objective.title}: {', '.join(entries)}")
    yield Claim(
        "Eq. 24 makes the codes follow a Gaussian or a Laplace prior",
        ". ".join(texts),
        verdict(holds, bool(matches)),
        f"Sliced W2 to the Gaussian / Laplace prior, which lie {apart:.2f} apart. We ask that "
        "codes be nearer their own prior than that, and than to the other. A match for one prior "
        f"only, with the mean error or after centring counts in part. {' '.join(matches)}".strip(),
    )


def _parameter_claim(rows: pd.DataFrame) -> Iterator[Claim]:
    counts = rows.groupby("method")["parameters"].first()
    if "adversarial" in counts and len(own := counts.filter(EQ24)):
        saved = 1 - own.iloc[0] / counts["adversarial"]
        yield Claim(
            'It trains with "much fewer" parameters than an adversarial autoencoder',
            f"{own.iloc[0]:,.0f} against {counts['adversarial']:,.0f}: {saved:.0%} fewer",
            verdict(saved >= _MUCH_FEWER, saved >= _FEWER),
            f"It saves the discriminator, whose size is our choice. We ask for {_MUCH_FEWER:.0%} "
            f"fewer, and {_FEWER:.0%} counts in part.",
        )


def _protocol(config: Config) -> str:
    training = config.training
    times = "once" if config.seeds == 1 else f"with each of {config.seeds} seeds"
    sentences = [
        f"Each model is trained {times} on {images.TITLES[training.data]}, for {training.epochs} "
        f"epochs in batches of {training.batch}. Models of one seed start from the same weights "
        "and see the same batches. The error is Eq. 23 on held-out images. Sliced W2 is from their "
        f"codes, over {scores.DIRECTIONS} directions, in the priors' s.d.; as many true draws give "
        "the floor."
    ]
    if config.seeds > 1:
        sentences.append("The tables give the mean ± s.d. over seeds, and the figures the first.")
    if any(objective.reading == "mean" for objective in config.objectives):
        sentences.append(
            'Eq. 23 sums the error over pixels. The models marked "mean error" are trained on its '
            "mean instead, which is our choice, and which multiplies the divergence's weight by "
            "the number of pixels."
        )
    return " ".join(sentences)


def _codes(config: Config, rows: pd.DataFrame) -> str:
    distances = {
        f"{centring}to {prior}": (f"{heading} to {priors.TITLES[prior]}", "{:.3f}".format)
        for centring, heading in [("", "W2"), ("centred ", "Centred,")]
        for prior in config.priors
    }
    columns = {"error": ("Error", "{:.2f}".format), "spread": ("Codes' s.d.", "{:.2f}".format)}
    return _table(rows, {**columns, **distances})


def _effect_of_the_prior(config: Config, rows: pd.DataFrame) -> Iterator[str]:
    """Codes can lie near a prior by chance, so this asks whether training on it moved them."""
    score = "centred to laplace"
    objectives = [
        o for o in config.objectives if set(_PAPERS_PRIORS) <= set(config.priors_of(o.method))
    ]
    if score not in rows or not objectives:
        return
    by_seed = rows.set_index([*_MODEL, "replicate"])[score].sort_index()
    yield (
        "Does the prior shape the codes? This table gives the change in the centred codes' W2 to "
        "the Laplace prior, when a model is trained with that prior in place of the Gaussian. It "
        "is negative if the codes follow the prior, and near zero if they ignore its shape."
    )
    yield markdown_table(
        ["Method", "Change, for each seed"],
        ([o.title, _paired(by_seed[*o, "laplace"], by_seed[*o, "gaussian"])] for o in objectives),
    )


def _beside_the_adversary(config: Config, rows: pd.DataFrame) -> Iterator[str]:
    """Sets our loss, on which the paper makes no claim, beside its rival."""
    if not {"prior_loss", "adversarial"} <= set(config.methods):
        return
    by_seed = rows.set_index(["method", "prior", "replicate"]).sort_index()
    lines = []
    for prior in config.priors:
        ours, rival = (by_seed.loc[method, prior] for method in ("prior_loss", "adversarial"))
        lines.append(
            [priors.TITLES[prior], *(_paired(ours[c], rival[c]) for c in (f"to {prior}", "error"))]
        )
    yield (
        "`prior_loss` is our addition. This table gives its score less the adversarial "
        "autoencoder's for each seed, so a negative number favours it. Our loss was designed on "
        "validation images, and `fig8_search` tunes the rival on them, though not for the ring."
    )
    yield markdown_table(["Prior", "W2 to that prior", "Error"], lines)


def _paired(first: pd.Series, second: pd.Series) -> str:
    return ", ".join(f"{difference:+.3f}" for difference in first - second)


def _samples(config: Config, rows: pd.DataFrame, reference: pd.DataFrame) -> str:
    columns: Columns = {
        "confidence": ("Confidence", "{:.3f}".format),
        "coverage": ("Coverage", "{:.2f}".format),
        "rarest": ("Rarest digit", "{:.1%}".format),
        "parameters": ("Parameters", "{:,.0f}".format),
        "step_seconds": ("Step", duration),
    }
    return (
        f"A classifier with {reference.loc['none', 'accuracy']:.1%} held-out accuracy "
        f"sees {config.samples:,} images decoded from prior draws. Confidence is its mean top "
        "probability, and coverage the exponential of its top classes' entropy, at most 10. Times "
        "are medians during training, and vary with the machine's other work; only the benchmark "
        f"compares them fairly.\n\n{_table(rows, columns)}"
    )


def _table(rows: pd.DataFrame, columns: Columns) -> str:
    """Has a line for each model that has any of these columns."""
    columns = {name: column for name, column in columns.items() if name in rows}
    models = rows.dropna(subset=list(columns), how="all").groupby(_MODEL, sort=False)
    return markdown_table(
        ["Method", "Prior", *(heading for heading, _ in columns.values())],
        (
            [
                _title(method, reading, prior),
                priors.TITLES.get(prior, ""),
                *(_over_seeds(own[name], show) for name, (_, show) in columns.items()),
            ]
            for (method, reading, prior), own in models
        ),
    )


def _title(method: Any, reading: Any, prior: str) -> str:
    if method != REFERENCE:
        return Objective(method, reading).title
    return "Real images" if prior == "none" else "True draws"


def _over_seeds(values: pd.Series, show: Callable[[Any], str]) -> str:
    if values.isna().all():
        return ""
    return show(values.mean()) + (f" ± {show(values.std())}" if values.nunique() > 1 else "")


def _separations(config: Config, reference: pd.DataFrame) -> str:
    methods = [method for method in config.methods if method in PENALTIES]
    pairs = [(a, b) for a in config.priors for b in config.priors if a != b]
    if not methods or not pairs:
        return ""
    table = markdown_table(
        ["Prior", "Batch from", *(TITLES[method] for method in methods)],
        (
            [
                priors.TITLES[prior],
                priors.TITLES[other],
                *(f"{reference.loc[prior, f'{m} {other}']:.2f}" for m in methods),
            ]
            for prior, other in pairs
        ),
    )
    return (
        "With no training: the chance that a batch from another prior gets a larger penalty than "
        f"one from the prior itself, over {config.batches} batches of each. A penalty that cannot "
        f"tell them apart scores 0.5.\n\n{table}"
    )
