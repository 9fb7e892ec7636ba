"""The report on Fig. 2."""

import pandas as pd

from cdd_experiments.experiment import Claim, Section, Stored, verdict
from cdd_experiments.methods import ADJUSTED, POOR_OVERLAP, TITLES
from cdd_experiments.paper.fig2 import scores
from cdd_experiments.paper.fig2.measuring import BASELINES, OURS, SCALINGS
from cdd_experiments.reporting.presentation import listed, markdown_table, span

# The AUC from which a matrix counts as "clearly" showing the two clusters.
_CLEAR_AUC = 0.9
_VON_NEUMANN = ["vn_correntropy", "vn_covariance"]
# The scaling that has Silverman's width, as the paper states. The other's width is fitted.
_STATED = "standardised"
_CAPTIONS = {
    "fig2": "Each panel shows how far apart one method puts every two fields, so two dark blocks "
    "mean that it finds the two kinds of ground. The white lines divide foliated ground from bare "
    "ground. The kernel width here is fitted to the authors' figure, and only the variants on C "
    "depend on it.",
    "fig2_standardised": "These are the same methods with Silverman's width, which the paper "
    "states, on standardised data.",
    "fig2_with_adjustment": "These are our additions: how far the fields' inputs overlap, the "
    "adjusted divergence, and the control in which all the fields share one law.",
}


def report(stored: Stored) -> Section:
    found, draws = scores.scores(stored), stored.config.control_draws
    text = [
        "Each task is to tell mines from clutter in one field, on foliated or on bare ground. "
        "The AUC is the chance that two tasks on different ground are more dissimilar than two on "
        "the same ground. The label enters as a number, 0 or 1. MTRL's dissimilarity is 1 less the "
        "correlation in its task covariance, with both penalties cross-validated. All three are "
        "our choices. Of the paper's variants only LogDet(Σ) ignores a change in p(x), and only "
        "for a linear law, so a high AUC need not come from p(y|x)."
    ]
    if draws:
        text.append(
            "The column *AUC under one law* is our control. Every label is redrawn from one "
            "logistic model of all the fields, so that they differ only in p(x), and a measure of "
            f"p(y|x) should score 0.5. It gives the mean and range of {draws} draws."
        )
    text.append(_table(stored, found))
    if OURS in found.index:
        pairs = scores.real_pairs(stored)
        text.append(_on_overlap(pairs[pairs["method"] == ADJUSTED]))
    auc = found["auc"]
    claims = [_clusters(stored, auc), _baselines(auc)]
    return Section(claims, "\n\n".join(text), finding=_finding(auc), captions=_CAPTIONS)


def _finding(auc: pd.Series) -> str:
    return (
        "The paper's divergence tells two kinds of minefield apart with an AUC of "
        f"{auc[_STATED, 'vn_correntropy']:.3f} on standardised data with the stated kernel width, "
        f"and {auc['raw', 'vn_correntropy']:.3f} on raw data with a fitted one; its rival MTRL has "
        f"{auc[_STATED, 'mtrl']:.3f}."
    )


def _aucs(auc: pd.Series, methods: list[str]) -> str:
    settings = {_STATED: "Standardised", "raw": "Raw"}
    if methods == _VON_NEUMANN:
        settings = {_STATED: "Standardised, with Silverman's width", "raw": "Raw, fitted width"}
    return ". ".join(
        f"{words}: {', '.join(f'{TITLES[name]} {auc[scaling, name]:.3f}' for name in methods)}"
        for scaling, words in settings.items()
    )


def _clusters(stored: Stored, auc: pd.Series) -> Claim:
    clear = auc.unstack()[_VON_NEUMANN] >= _CLEAR_AUC
    reason = (
        f"We call an AUC of {_CLEAR_AUC} clear. Both must reach it with Silverman's width, which "
        "the paper states; we run that width on standardised data only. Either variant, or a "
        "width fitted to the authors' figure, counts in part."
    )
    if stored.config.control_draws:
        control = scores.control_scores(stored)["mean"].unstack()[_VON_NEUMANN]
        reason += (
            f" When the fields differ only in p(x), the two still score {span(control.stack())}, "
            "where a measure of p(y|x) alone would score 0.5."
        )
    return Claim(
        "vN(C) and vN(Σ) clearly show two clusters of tasks",
        _aucs(auc, _VON_NEUMANN),
        verdict(clear.loc[_STATED].all(), clear.any(axis=None)),
        reason,
    )


def _baselines(auc: pd.Series) -> Claim:
    table = auc.unstack().loc[SCALINGS]
    variants, baselines = table[_VON_NEUMANN], table[BASELINES].max()
    ahead = variants > baselines.max()
    reason = (
        "With Silverman's width, both must have a higher AUC than both baselines, each at its "
        "better scaling. Either variant, or the fitted width, counts in part."
    )
    if beaten := [TITLES[name] for name in baselines.index[baselines < variants.max().min()]]:
        reason += f" At their own better scalings, both are ahead of {listed(beaten)}."
    return Claim(
        "MTRL and conditional KL show misleading relations where those two do not",
        _aucs(auc, BASELINES),
        verdict(ahead.loc[_STATED].all(), ahead.any(axis=None)),
        reason,
    )


def _table(stored: Stored, found: pd.DataFrame) -> str:
    config = stored.config
    columns = {
        "Setting": [
            "Any scaling" if method == ADJUSTED else scores.described(config, scaling)
            for scaling, method in found.index
        ],
        "Method": [TITLES[method] for _, method in found.index],
        "AUC": found["auc"].map("{:.3f}".format),
    }
    if config.control_draws:
        control = scores.control_scores(stored).loc[found.index]
        columns["AUC under one law"] = [
            "{:.2f} ({:.2f} to {:.2f})".format(*row) for row in control.values
        ]
    columns["Largest entry"] = found["largest"].map("{:.3g}".format)
    columns["Tasks nearer the other ground"] = found["misplaced"]
    return markdown_table(list(columns), zip(*columns.values(), strict=True))


def _on_overlap(pairs: pd.DataFrame) -> str:
    """Says how far the adjusted divergence's AUCs can be trusted."""
    judged = pairs[pairs["overlap"] >= POOR_OVERLAP]
    rows = []
    for same, name in (True, "On the same ground"), (False, "On different ground"):
        own, kept = (part[part["same_ground"] == same] for part in (pairs, judged))
        mean = f"{kept['dissimilarity'].mean():.4f}" if len(kept) else ""
        rows.append([name, len(own), f"{own['overlap'].median():.2f}", len(own) - len(kept), mean])
    header = ["Pairs", "Count", "Median overlap", f"Under {POOR_OVERLAP}", "Mean of the others"]
    text = (
        "The adjusted divergence is ours. Here it is the mean squared difference in the chance of "
        "a mine, over the inputs that two fields share, and it says little where their overlap is "
        f"under {POOR_OVERLAP}. The lack of overlap alone tells the grounds apart with an AUC of "
        f"{1 - scores.auc(pairs, 'overlap'):.3f}."
    )
    if judged["same_ground"].nunique() == 2:
        text += (
            f" On the {len(judged)} pairs that overlap enough, the adjusted divergence's AUC is "
            f"{scores.auc(judged):.3f}."
        )
    return f"{text}\n\n{markdown_table(header, rows)}"
