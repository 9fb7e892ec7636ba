"""The protocol, the table of every method and our selector's place, for Figs. 4 and 6."""

from collections.abc import Iterator

import pandas as pd
from scipy import stats

from cdd_experiments.datasets.classification import TITLES
from cdd_experiments.experiment import Stored
from cdd_experiments.methods import TITLES as METHODS
from cdd_experiments.paper.selection import published
from cdd_experiments.paper.selection.config import KL, OURS, RANDOM, Config, title
from cdd_experiments.paper.selection.ranks import average_ranks, curves
from cdd_experiments.reporting.presentation import markdown_table

CAPTION = (
    "Test accuracy against the number of columns chosen. The legends give each method's average "
    "rank, where 1 is best."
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
    methods, places = published.methods(config, readings[0]), []
    for data in config.data:
        ranks = average_ranks(curves(stored.rows, data)[list(methods)])
        best = ranks.idxmin()
        places.append(
            f"{ranks[f'vn_correntropy/{readings[0]}']:.1f} on {TITLES[data]} (best: "
            f"{METHODS.get(methods[best], best)}, {ranks[best]:.1f})"
        )
    return (
        f"Among the paper's {len(methods)} ways to choose columns, vN(C) has an average rank of "
        f"{' and '.join(places)}."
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
        f"variants' readings, {readings}. **Reproduced** means on every data set in the first "
        "reading; **partly**, anywhere." + "".join(notes)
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
        columns["Among the paper's" + (" (its rank)" if data == "breast" else "")] = ranks
    for count in table.index.unique()[sorted({len(table) // 4, len(table) // 2, len(table) - 1})]:
        columns[f"% with {count}"] = table.loc[count].map("{:.1f}".format)
    if RANDOM in table:
        columns["Gain over random"] = _gains(stored, data, RANDOM)
    return markdown_table(
        ["Method", *columns],
        ([title(m), *(column.get(m, "") for column in columns.values())] for m in config.methods),
    )
