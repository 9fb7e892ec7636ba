"""The protocol, the table of every method and our selector's place, for Figs. 4 and 6."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from cdd_experiments.datasets.classification import TITLES
from cdd_experiments.experiment import Stored
from cdd_experiments.paper.selection import published
from cdd_experiments.paper.selection.config import KL, OURS, RANDOM, Config, title
from cdd_experiments.paper.selection.ranks import average_ranks, curves
from cdd_experiments.reporting.presentation import listed, markdown_table

CAPTION = (
    "Test accuracy against the number of columns chosen. The legends give each method's average "
    "rank, where 1 is best. The paper's favourite is vN(C)."
)


def text(stored: Stored) -> str:
    parts = [_protocol(stored.config)]
    for data in stored.config.data:
        parts += [" ".join([f"**{TITLES[data]}.**", *_standings(stored, data)])]
        parts += [_table(stored, data), *_choices(stored, data)]
    return "\n\n".join(parts)


def finding(stored: Stored) -> str:
    """Says where vN(C), which the paper puts first, stands among the paper's methods."""
    config = stored.config
    if not (readings := published.readings(config)):
        return ""

    def places(reading: str) -> Iterator[str]:
        methods = list(published.methods(config, reading))
        for data in config.data:
            ranks = average_ranks(curves(stored.rows, data)[methods])
            yield f"{ranks[f'vn_correntropy/{reading}']:.1f} on {TITLES[data]}"

    ranks = [
        f"{listed(places(reading))} in the {reading} reading"
        for reading in dict.fromkeys([readings[0], readings[-1]])
    ]
    return (
        f"Among the paper's {len(published.methods(config, readings[0]))} ways to choose columns, "
        f"its favourite has an average rank of {', and '.join(ranks)}."
    )


def _protocol(config: Config) -> str:
    readings = "; ".join(
        f"`{name}` has {'standardised' if reading.standardize else 'raw'} columns, "
        f"{'one-hot labels' if reading.target == 'categorical' else 'the label as a number'} and "
        f"{'one shuffle' if reading.shuffle else 'the mean of all shuffles'}"
        for name, reading in config.reading.items()
        if any(method.endswith(f"/{name}") for method in config.methods)
    )
    kl_note = f" Conditional KL sees standardised columns, and {config.kl_rows} rows at most."
    notes = [kl_note] if KL in config.methods else []
    if config.tuned.keys() & config.methods:
        notes.append(
            " A fold-tuned method takes, in each fold, the setting with the best mean "
            f"accuracy in a {config.inner_folds}-fold cross-validation of the training rows."
        )
    return (
        f"In each of {config.folds} stratified folds, every method selects on the training rows, "
        "and a linear SVM (C = 1, one against one, standardised columns) is tested on the rest. "
        "Ranks are averaged over the counts of columns, and so is the gain, which is paired by "
        "fold and has a 95% t interval; folds share training rows, so it is rather narrow. Of the "
        f"variants' readings, {readings}. A claim is **reproduced** if it holds on every data "
        "set in the first reading, and **partly** if on one there, or on all in another."
        + "".join(notes)
    )


def _standings(stored: Stored, data: str) -> Iterator[str]:
    """Sets each of our selectors, on which the paper makes no claim, beside the best rival."""
    ranks = average_ranks(curves(stored.rows, data))
    ours = [method for method in OURS if method in ranks]
    if not ours or not len(rivals := ranks.drop(ours)):
        return
    rival = rivals.idxmin()
    gains = _gains(stored, data, rival)
    yield (
        f"Among {len(ranks)} methods, the best average rank apart from ours is "
        f"{ranks[rival]:.1f}, for {title(rival)}."
    )
    for method in ours:
        yield (
            f"{title(method)} ranks {ranks[method]:.1f}, and its accuracy differs from that "
            f"method's by {gains[method]} points."
        )


def _choices(stored: Stored, data: str) -> Iterator[str]:
    config, rows = stored.config, stored.rows[stored.rows["data"] == data]
    for method in config.methods:
        if method in config.tuned:
            chosen = rows[rows["method"] == method].groupby("fold")["setting"].first()
            tally = "; ".join(f"{title(m)} in {n}" for m, n in chosen.value_counts().items())
            yield (
                f"{title(method)} had {len(config.tuned[method])} settings to choose from. Of the "
                f"{config.folds} folds, it chose {tally}."
            )


def _gains(stored: Stored, data: str, over: str) -> pd.Series:
    """Returns each other method's gain in points, paired by fold, with its 95% t interval."""
    rows = stored.rows[stored.rows["data"] == data]
    by_fold = 100 * rows.pivot_table("accuracy", "fold", "method")
    gains = by_fold.sub(by_fold.pop(over), axis=0)
    margins = gains.sem() * stats.t.ppf(0.975, len(gains) - 1)
    return gains.mean().combine(margins, "{:+z.1f} ± {:.1f}".format)


def _table(stored: Stored, data: str) -> str:
    config, table = stored.config, curves(stored.rows, data)
    columns = {"Rank among all": average_ranks(table).map("{:.1f}".format)}
    for reading in published.readings(config)[:1]:
        in_paper = published.methods(config, reading)
        ranks = average_ranks(table[list(in_paper)]).map("{:.1f}".format)
        if data == "breast":
            ranks += [f" ({published.BREAST_RANKS[name]})" for name in in_paper.values()]
        columns["Among the paper's" + (" (in the authors' slides)" if data == "breast" else "")] = (
            ranks
        )
    for count in table.index.unique()[sorted({len(table) // 4, len(table) // 2, len(table) - 1})]:
        columns[f"% with {count}"] = table.loc[count].map("{:.1f}".format)
    if RANDOM in table:
        columns["Gain over random"] = _gains(stored, data, RANDOM)
    return markdown_table(
        ["Method", *columns],
        ([title(m), *(column.get(m, "") for column in columns.values())] for m in config.methods),
    )
