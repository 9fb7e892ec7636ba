"""The protocol and the table of every method, for Figs. 4 and 6."""

from scipy import stats

from cdd_experiments.datasets.classification import TITLES
from cdd_experiments.experiment import Stored
from cdd_experiments.paper.selection import published
from cdd_experiments.paper.selection.config import KL, RANDOM, Config, title
from cdd_experiments.paper.selection.ranks import average_ranks, curves
from cdd_experiments.reporting.presentation import markdown_table


def text(stored: Stored) -> str:
    tables = (f"{TITLES[data]}:\n\n{_table(stored, data)}" for data in stored.config.data)
    return "\n\n".join([_protocol(stored.config), *tables])


def _protocol(config: Config) -> str:
    readings = "; ".join(
        f"`{name}` has {'standardised' if reading.standardize else 'raw'} columns, "
        f"{'one-hot labels' if reading.target == 'categorical' else 'the label as a number'} and "
        f"{'one shuffle' if reading.shuffle else 'the mean of all shuffles'}"
        for name, reading in config.reading.items()
    )
    kl_note = f" Conditional KL sees standardised columns, and {config.kl_rows} rows at most."
    return (
        f"In each of {config.folds} stratified folds, every method selects on the training rows, "
        "and a linear SVM (C = 1, one against one, standardised columns) is tested on the rest. "
        "Ranks are averaged over the counts of columns, and so is the gain, which is paired by "
        "fold and has a 95% t interval; folds share training rows, so it is rather narrow. Of the "
        f"variants' readings, {readings}. **Reproduced** means on every data set in the first "
        "reading; **partly**, anywhere." + (kl_note if KL in config.methods else "")
    )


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
        rows = stored.rows[stored.rows["data"] == data]
        by_fold = 100 * rows.pivot_table("accuracy", "fold", "method")
        gains = by_fold.sub(by_fold.pop(RANDOM), axis=0)
        margins = gains.sem() * stats.t.ppf(0.975, len(gains) - 1)
        columns["Gain over random"] = gains.mean().combine(margins, "{:+.1f} ± {:.1f}".format)
    return markdown_table(
        ["Method", *columns],
        ([title(m), *(column.get(m, "") for column in columns.values())] for m in config.methods),
    )
