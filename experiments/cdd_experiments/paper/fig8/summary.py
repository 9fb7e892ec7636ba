"""Fig. 8's verdicts and tables."""

from collections.abc import Iterator

import pandas as pd

from cdd_experiments.datasets import images, priors
from cdd_experiments.experiment import Claim, Section, Stored, verdict
from cdd_experiments.paper.fig8.autoencoder import scores
from cdd_experiments.paper.fig8.autoencoder.settings import EQ24, TITLES
from cdd_experiments.paper.fig8.running import PENALTIES, REFERENCE, Config
from cdd_experiments.reporting.presentation import duration, markdown_table

_PRIOR_LOSS = "prior_loss"
_TARGET_DISTANCES = {"gaussian": 0.08, "laplace": 0.12}
_TARGET_EXCESS = 0.05


def report(stored: Stored) -> Section:
    config, rows = stored.config, stored.rows.set_index(["method", "prior"])
    claims = [*_paper_claims(config, rows), *_targets(config, rows)]
    parts = _protocol(config, rows), _models(config, rows), _separations(config, rows)
    return Section(claims, "\n\n".join(filter(None, parts)))


def _distances(rows: pd.DataFrame, method: str) -> pd.DataFrame:
    """Returns the distances of the Gaussian and Laplace models to their own and the other prior."""
    both = list(_TARGET_DISTANCES)
    if not all((method, prior) in rows.index for prior in both):
        return pd.DataFrame()
    table = rows.loc[method].loc[both, [f"to {prior}" for prior in both]].to_numpy()
    return pd.DataFrame({"own": table.diagonal(), "other": table[:, ::-1].diagonal()}, both)


def _paper_claims(config: Config, rows: pd.DataFrame) -> Iterator[Claim]:
    tables = {method: table for method in EQ24 if len(table := _distances(rows, method))}
    if tables:
        apart = rows.loc[(REFERENCE, "gaussian"), "to laplace"]
        matched = [(t["own"] < t["other"].clip(upper=apart)) for t in tables.values()]
        in_part = any(each.any() for each in matched)
        yield Claim(
            "Eq. 24 makes the codes follow a Gaussian or a Laplace prior",
            "; ".join(f"{TITLES[m]} {_slashed(t['own'])}" for m, t in tables.items()),
            verdict(any(each.all() for each in matched), in_part),
            f"Sliced W2 to the Gaussian / Laplace prior, which lie {apart:.2f} apart. We ask that "
            "codes be nearer their own prior than that, and than to the other. A 2 x 2 matrix "
            "pins three numbers, and none of them is the mean.",
        )
    counts = rows["parameters"].groupby("method").first()
    if "adversarial" in counts and len(own := counts.filter(EQ24)):
        saved = 1 - own.iloc[0] / counts["adversarial"]
        yield Claim(
            'It trains with "much fewer" parameters than an adversarial autoencoder',
            f"{own.iloc[0]:,.0f} against {counts['adversarial']:,.0f}: {saved:.0%} fewer",
            "reproduced" if saved >= 0.5 else "partly",
            "It saves the discriminator, whose size is our choice. We ask for half.",
        )


def _targets(config: Config, rows: pd.DataFrame) -> Iterator[Claim]:
    if not len(ours := _distances(rows, _PRIOR_LOSS)):
        return
    wanted = pd.Series(_TARGET_DISTANCES)
    yield _target(
        f"sliced W2 at most {_slashed(wanted)} to the Gaussian / Laplace prior, and nearer its own",
        _slashed(ours["own"]),
        ((ours["own"] <= wanted) & (ours["own"] < ours["other"])).all(),
        f"To the other prior it is {_slashed(ours['other'])}.",
    )
    if len(rival := _distances(rows, "adversarial")):
        yield _target(
            "no farther from the prior than the adversarial autoencoder",
            f"{_slashed(ours['own'])} against {_slashed(rival['own'])}",
            (ours["own"] <= rival["own"]).all(),
            "Our loss was designed on validation images. `fig8_search` tunes the rival on them, "
            "at the same width, for fewer epochs, and not for the ring. Each model has one seed, "
            "and a gap of 0.01 can reverse with another CPU's rounding.",
        )
    if "plain" in config.methods:
        excess = rows.loc[_PRIOR_LOSS, "error"] / rows.loc["plain", "error"].iloc[0] - 1
        yield _target(
            f"reconstruction within {_TARGET_EXCESS:.0%} of the plain autoencoder's",
            ", ".join(f"{priors.TITLES[prior]} {value:+.1%}" for prior, value in excess.items()),
            (excess[wanted.index] <= _TARGET_EXCESS).all(),
            "The target is for the Gaussian and Laplace priors.",
        )


def _target(stated: str, ours: str, met: bool, reason: str) -> Claim:
    return Claim(
        f"Our target for `{_PRIOR_LOSS}`: {stated}", ours, "met" if met else "missed", reason
    )


def _slashed(distances: pd.Series) -> str:
    return " / ".join(f"{distance:.3f}" for distance in distances)


def _protocol(config: Config, rows: pd.DataFrame) -> str:
    training = config.training
    return (
        f"Each model is trained once on {images.TITLES[training.data]}, for {training.epochs} "
        f"epochs in batches of {training.batch}, from the same weights and in the same order. The "
        "error is Eq. 23 on held-out images. Sliced W2 is from their codes, over "
        f"{scores.DIRECTIONS} directions, in the priors' s.d.; as many true draws give the floor. "
        f"A classifier with {rows.loc[(REFERENCE, 'none'), 'accuracy']:.1%} held-out accuracy "
        f"sees {config.samples:,} images decoded from prior draws. Confidence is its mean top "
        "probability, and coverage the exponential of its top classes' entropy, at most 10. Times "
        "are medians during training, and vary with the machine's other work; only the benchmark "
        "compares them fairly."
    )


def _models(config: Config, rows: pd.DataFrame) -> str:
    columns = {
        "error": ("Error", "{:.2f}".format),
        **{f"to {p}": (f"W2 to {priors.TITLES[p]}", "{:.3f}".format) for p in config.priors},
        "confidence": ("Confidence", "{:.3f}".format),
        "coverage": ("Coverage", "{:.2f}".format),
        "rarest": ("Rarest digit", "{:.1%}".format),
        "parameters": ("Parameters", "{:,.0f}".format),
        "step_seconds": ("Step", duration),
    }
    return markdown_table(
        ["Method", "Prior", *(title for title, _ in columns.values())],
        (
            [
                TITLES.get(method, "Real images" if prior == "none" else "True draws"),
                priors.TITLES.get(prior, ""),
                *("" if pd.isna(row[c]) else show(row[c]) for c, (_, show) in columns.items()),
            ]
            for (method, prior), row in rows.iterrows()
        ),
    )


def _separations(config: Config, rows: pd.DataFrame) -> str:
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
                *(f"{rows.loc[(REFERENCE, prior), f'{m} {other}']:.2f}" for m in methods),
            ]
            for prior, other in pairs
        ),
    )
    return (
        "With no training: the chance that a batch from another prior gets a larger penalty than "
        f"one from the prior itself, over {config.batches} batches of each. A penalty that cannot "
        f"tell them apart scores 0.5.\n\n{table}"
    )
