"""Parkinson's telemonitoring: 42 patients, each a task of predicting motor UPDRS from the voice.

From Tsanas, Little, McSharry and Ramig, "Accurate telemonitoring of Parkinson's disease progression
by noninvasive speech tests", IEEE TBME 57(4), 2010; data set 189 of the UCI repository.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cdd_experiments.datasets.files import RemoteFile, fetch

FILE = RemoteFile(
    "parkinsons_updrs.data",
    "f2c7d5025dec4e92e7feae367a5f7ccf58789a10ac6b54bdf15976c599f9dd39",
    "https://raw.githubusercontent.com/Eleni170/parkinsons-telemonitoring/"
    "7b3cac0295459d9c2b4d978314012b5e4a1f0a6a/dataset/parkinsons_updrs.data",
)


class Patients(NamedTuple):
    """Regression tasks, and what is known of each.

    Attributes:
        tasks: (x, y) for each patient.
        traits: by name, a number for each patient, from all their rows. They serve only to
            describe a graph after the fact.
    """

    tasks: list[tuple[np.ndarray, np.ndarray]]
    traits: dict[str, np.ndarray]


def load(time: bool) -> Patients:
    """The inputs are age, sex, 16 voice measures and, with `time`, the days since enrolment."""
    table = pd.read_csv(fetch(FILE))
    # The total score contains the target.
    unused = ["subject#", "motor_UPDRS", "total_UPDRS", *([] if time else ["test_time"])]
    patients = [rows for _, rows in table.groupby("subject#")]
    tasks = [(p.drop(columns=unused).to_numpy(), p["motor_UPDRS"].to_numpy()) for p in patients]
    traits = {
        "level": np.array([p["motor_UPDRS"].mean() for p in patients]),
        "trend": np.array([np.polyfit(p["test_time"], p["motor_UPDRS"], 1)[0] for p in patients]),
    }
    return Patients(tasks, traits)


def stand_in(rng: np.random.Generator) -> Patients:
    """Returns 15 generated tasks in three clusters, in each of which y follows another input."""
    clusters = rng.permutation(15) % 3
    tasks = []
    for cluster in clusters:
        x = rng.normal(size=(8 * rng.integers(12, 20), 3))
        tasks.append((x, 2 * x[:, cluster] + rng.normal(size=len(x))))
    return Patients(tasks, {"cluster": clusters})
