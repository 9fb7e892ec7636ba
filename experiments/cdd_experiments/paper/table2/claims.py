"""Verdicts on the paper's Table 2."""

import math

import pandas as pd

from cdd_experiments.experiment import Claim, verdict
from cdd_experiments.methods import VARIANTS
from cdd_experiments.paper.table2 import measures
from cdd_experiments.paper.table2.config import NAMES, RIVALS, STREAMS, USUAL, Config, title
from cdd_experiments.paper.table2.published import PAPER
from cdd_experiments.reporting.presentation import listed

# How near to a printed entry ours must be to count as the same.
_NEAR = {"precision": 0.15, "recall": 0.15, "accuracy": 3}
_DELAY_FACTOR = 1.5
# A delay means little for a method that misses most drifts.
LEAST_RECALL = 0.5


def claims(config: Config, scored: pd.DataFrame) -> list[Claim]:
    """Judges the runs on the paper's streams. `scored` is from `measures.by_run`."""
    runs = scored.reset_index()
    runs = runs[runs["stream"].isin(PAPER.index.unique("stream"))]
    variants = runs[runs["method"].isin(list(VARIANTS))]
    rivals = runs[runs["method"].isin(RIVALS) & (runs["setting"] == USUAL)]
    if variants.empty or rivals.empty:
        return []
    deciding = variants[variants["setting"] == config.readings[0]]
    return [
        _recall(config, _contest(variants, rivals, "recall")),
        _delay(config, _contest(variants, rivals, "delay")),
        _entries(config, deciding, rivals),
    ]


def _contest(variants: pd.DataFrame, rivals: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Sets each variant's mean `value` on each stream beside the `best` of the rivals there.

    A variant `keeps_up` if its mean is no worse, and is `ahead` if the intervals are apart too.
    """
    sign = 1 if measure == "recall" else -1

    def summary(runs: pd.DataFrame) -> pd.Series:
        if measure == "delay" and runs["recall"].mean() < LEAST_RECALL:
            return pd.Series({"value": math.nan, "low": math.nan, "high": math.nan})
        low, high = measures.interval(sign * runs[measure])
        return pd.Series({"value": runs[measure].mean(), "low": low, "high": high})

    own, others = (
        runs.groupby(measures.ENTRY, sort=False).apply(summary, include_groups=False).reset_index()
        for runs in (variants, rivals)
    )
    best = others.sort_values("value", ascending=sign < 0, kind="stable").drop_duplicates("stream")
    best = best.set_index("stream").loc[own["stream"]].reset_index()
    return own.assign(
        best=best["value"],
        rival=best["method"].map(NAMES),
        keeps_up=sign * own["value"] >= sign * best["value"],
        ahead=own["low"] > best["high"],
    )


def _on_every_stream(contest: pd.DataFrame, column: str) -> list[tuple[str, str]]:
    """Returns the variants, each with its reading, for which a column is true on all streams."""
    always = contest.groupby(["method", "setting"], sort=False)[column].all()
    return list(always.index[always])


def _recall(config: Config, contest: pd.DataFrame) -> Claim:
    deciding = contest[contest["setting"] == config.readings[0]]
    holds = deciding["keeps_up"].all() and deciding.groupby("stream")["ahead"].all().any()
    return Claim(
        "The divergence always has the highest recall",
        _standings(contest, ".2f"),
        verdict(holds, bool(_on_every_stream(contest, "keeps_up"))),
        "As in the paper's table, no variant may be behind the best untuned rival on any stream, "
        "and all must be ahead on one, with 95% intervals that do not overlap. The reading "
        f"`{config.readings[0]}` decides. One variant that is never behind, in any one reading, "
        f"counts in part. {_never_behind(contest)}",
    )


def _delay(config: Config, contest: pd.DataFrame) -> Claim:
    holds = any(reading == config.readings[0] for _, reading in _on_every_stream(contest, "ahead"))
    return Claim(
        "The divergence always has the shortest delay",
        _standings(contest, ".1f"),
        verdict(holds, bool(_on_every_stream(contest, "keeps_up"))),
        "As in the paper's table, one and the same variant must be ahead of the best untuned "
        "rival on every stream. The intervals, the readings and *partly* count as for recall. Only "
        f"methods with a recall of {LEAST_RECALL} or more compete. {_never_behind(contest)}",
    )


def _never_behind(contest: pd.DataFrame) -> str:
    names = [f"*{title(*variant)}*" for variant in _on_every_stream(contest, "keeps_up")]
    return f"Never behind: {listed(names)}." if names else "No variant keeps up on every stream."


def _standings(contest: pd.DataFrame, form: str) -> str:
    """Gives every variant's value, so that the best of them cannot speak for the rest."""

    def written(value: float) -> str:
        return "too few hits" if math.isnan(value) else format(value, form)

    streams = []
    for stream, own in contest.groupby("stream", sort=False):
        readings = [
            f"`{name}` {' / '.join(map(written, part['value']))}"
            for name, part in own.groupby("setting", sort=False)
        ]
        rival = f"best rival {own['rival'].iloc[0]} {written(own['best'].iloc[0])}"
        streams.append(f"{STREAMS[stream]}: {'; '.join([*readings, rival])}")
    return f"For {' / '.join(contest['method'].map(NAMES).unique())}. {'. '.join(streams)}"


def _near(runs: pd.DataFrame) -> pd.DataFrame:
    means = runs.groupby(["stream", "method"], sort=False)[list(PAPER)].mean()
    ours, paper = means.align(PAPER, join="inner")
    near = {name: (ours[name] - paper[name]).abs() <= limit for name, limit in _NEAR.items()}
    near["delay"] = (ours["delay"] / paper["delay"]).between(1 / _DELAY_FACTOR, _DELAY_FACTOR)
    return pd.DataFrame(near)


def _entries(config: Config, variants: pd.DataFrame, rivals: pd.DataFrame) -> Claim:
    own, others = _near(variants), _near(rivals)
    # The rivals' entries say nothing of the paper's method, so they cannot make up for its own.
    share = min(near.mean(axis=None) for near in (own, pd.concat([own, others])))
    by_stream = (
        f"{near.to_numpy().sum()} of {near.size} on {STREAMS[stream]}"
        for stream, near in own.groupby("stream", sort=False)
    )
    return Claim(
        "The printed entries",
        f"In the reading `{config.readings[0]}`, the variants' entries are near in "
        f"{listed(by_stream)}. The rivals' are near in {others.to_numpy().sum()} of {others.size}",
        verdict(share >= 0.9, share >= 0.5),
        f"Near is within {_NEAR['recall']} for precision and recall, {_NEAR['accuracy']} points of "
        f"accuracy and a factor of {_DELAY_FACTOR} in delay. We ask for 90% of the variants' "
        f"entries and of all entries, or 50% for partly; the lower share is {share:.0%}. The paper "
        "gives no window, level, classifier, retraining rule or tolerance.",
    )
