"""Verdicts on the paper's Table 2, and on our own detector."""

import math
from typing import NamedTuple

import pandas as pd

from cdd_experiments.experiment import Claim, verdict
from cdd_experiments.methods import DETECTOR, VARIANTS
from cdd_experiments.paper.table2.config import ERROR_BASED, STREAMS, USUAL, Config, title
from cdd_experiments.paper.table2.published import PAPER

_TARGET_DELAYS = {"digits08": 43, "insects": 11}
_TARGET_PRECISION = 0.9
# How near to a printed entry ours must be to count as the same.
_NEAR = {"precision": 0.15, "recall": 0.15, "accuracy": 3}
_DELAY_FACTOR = 1.5


class _Best(NamedTuple):
    """The best of some methods on one measure. A higher `score` is better: delays are negated."""

    score: float
    text: str


def claims(config: Config, means: pd.DataFrame) -> list[Claim]:
    table = means.reset_index()
    table = table[table["stream"].isin(list(_TARGET_DELAYS))]
    variants = table[table["method"].isin(list(VARIANTS))]
    rivals = table[table["method"].isin([*ERROR_BASED, "perm"]) & (table["setting"] == USUAL)]
    found = []
    if len(variants) and len(rivals):
        literal = pd.concat([variants[variants["setting"] == config.readings[0]], rivals])
        found += [
            _leads(config, variants, rivals, "recall"),
            _leads(config, variants, rivals, "delay"),
            _entries(literal),
        ]
    ours = table[(table["method"] == DETECTOR) & (table["setting"] == USUAL)]
    return found + [_target(row) for _, row in ours.iterrows()]


def _leads(config: Config, variants: pd.DataFrame, rivals: pd.DataFrame, measure: str) -> Claim:
    sign = 1 if measure == "recall" else -1

    def best(table: pd.DataFrame) -> _Best:
        # A delay means little for a method that misses most drifts.
        table = table if measure == "recall" else table[table["recall"] >= 0.5]
        if table.empty:
            return _Best(-math.inf, "none finds half of the drifts")
        row = table.loc[(sign * table[measure]).idxmax()]
        name = title(row["method"], row["setting"])
        return _Best(sign * row[measure], f"{name} {row[measure]:.3g}")

    texts, holds = [], {}
    for stream, own in variants.groupby("stream", sort=False):
        rival = best(rivals[rivals["stream"] == stream])
        by_reading = [best(own[own["setting"] == name]) for name in config.readings]
        holds[stream] = [variant.score >= rival.score > -math.inf for variant in by_reading]
        texts.append(f"{STREAMS[stream]}: {'; '.join(each.text for each in [*by_reading, rival])}")
    in_part = any(map(any, holds.values()))
    return Claim(
        f"The divergence has the {'highest recall' if sign > 0 else 'shortest delay'}",
        ". ".join(texts),
        verdict(all(each[0] for each in holds.values()), in_part),
        "The best variant in each reading, then the best untuned rival. **Reproduced** means on "
        f"every stream in the reading `{config.readings[0]}`; **partly**, anywhere."
        + (" Only methods with a recall of 0.5 or more compete." if sign < 0 else ""),
    )


def _entries(table: pd.DataFrame) -> Claim:
    ours, paper = table.set_index(["stream", "method"]).align(PAPER, join="inner")
    near = {name: (ours[name] - paper[name]).abs() <= limit for name, limit in _NEAR.items()}
    near["delay"] = (ours["delay"] / paper["delay"]).between(1 / _DELAY_FACTOR, _DELAY_FACTOR)
    share = pd.DataFrame(near).mean(axis=None)
    return Claim(
        "The printed entries",
        ", ".join(f"{name} near in {each.sum()} of {len(each)}" for name, each in near.items()),
        verdict(share >= 0.9, share >= 0.5),
        f"Near is within {_NEAR['recall']} for precision and recall, {_NEAR['accuracy']} points of "
        f"accuracy and a factor of {_DELAY_FACTOR} in delay. We ask for 90% of entries, or 50% for "
        "partly. The paper gives no window, level, classifier, retraining rule or tolerance.",
    )


def _target(row: pd.Series) -> Claim:
    delay = _TARGET_DELAYS[row["stream"]]
    met = row["recall"] == 1 and row["precision"] >= _TARGET_PRECISION and row["delay"] <= delay
    return Claim(
        f"Our target on {STREAMS[row['stream']]}: recall 1, precision {_TARGET_PRECISION} or more, "
        f"and a delay of at most {delay} rows",
        f"recall {row['recall']:.2f}, precision {row['precision']:.2f}, delay {row['delay']:.1f}",
        "met" if met else "missed",
        "`DriftDetector` with its defaults, which were set on generated streams only. That delay "
        "is the best in the paper's table.",
    )
