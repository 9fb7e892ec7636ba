"""The two ways to call one of our functions, directly and under `jax.jit`, side by side."""

import pandas as pd

from cdd_experiments.experiment import Stored
from cdd_experiments.methods import OURS, VARIANTS
from cdd_experiments.reporting.presentation import duration, markdown_table
from cdd_experiments.studies.benchmark import turns
from cdd_experiments.studies.benchmark.config import Config
from cdd_experiments.studies.benchmark.subjects import DEFAULT

_HOW_CALLED = {
    "jitted": "A call marked jitted goes through `jax.jit`, and is compiled before it is timed.",
    "direct": "A call marked direct is made without `jax.jit`, and includes the input checks.",
    "compiled": (
        "A call marked compiled is a direct call, input checks included, of a version of the "
        "library that compiled every call. Its compilation is the extra time of the first call."
    ),
}


def subjects(config: Config) -> dict[str, str]:
    """Returns the functions that are timed both ways, by the method that their rows name."""
    return {DEFAULT if name == "permutation_test" else name: name for name in config.subjects}


def labelled_rows(stored: Stored) -> pd.DataFrame:
    """Returns a run's rows with a `way` in each, which is empty for the methods of others.

    A run that stored no ways dates from when the library compiled every direct call.
    """
    rows = stored.rows
    if "way" in rows:
        return rows.fillna({"way": ""})
    ours = rows["method"].isin([*VARIANTS, OURS])
    return rows.assign(way=ours.map({True: "compiled", False: ""}))


def explanation(rows: pd.DataFrame) -> str:
    """Defines the ways that these rows hold."""
    return " ".join(text for way, text in _HOW_CALLED.items() if way in set(rows["way"]))


def comparison(config: Config, rows: pd.DataFrame) -> str:
    """Returns the part of the report that sets each subject's direct call beside its jitted one."""
    if not config.subjects:
        return ""
    groups = rows.dropna(subset="seconds").groupby(["method", "p", "way"])

    def line(method: str, name: str, p: int) -> list[object]:
        direct, jitted = (groups.get_group((method, p, way)) for way in ("direct", "jitted"))
        return [
            f"`{name}`",
            p,
            duration(direct["seconds"].median()),
            duration(jitted["seconds"].median()),
            turns.ratio_of(direct, jitted),
            duration(jitted["compile_seconds"].iloc[0]),
        ]

    table = markdown_table(
        ["Function", "p", "Direct", "Jitted", "Direct over jitted", "Tracing and compiling"],
        (line(*subject, p) for subject in subjects(config).items() for p in config.dimensions),
    )
    return (
        f"### Direct and jitted calls\n\nEach time is the median of {config.repeats} later calls "
        "on the samples above, and the two ways take turns. Tracing and compiling is timed once, "
        "with JAX's caches empty."
        f"\n\n{table}"
    )
