"""An experiment and methods such as a user might write."""

import os
import signal
from pathlib import Path

import numpy as np

from cdd_experiments.api import Settings


class Config(Settings):
    shift: float
    note: str | None
    sizes: list[int]


def cells(config):
    return [{"size": size, "bound": None} for size in config.sizes]


def run(config, cell):
    if Path(f"fail-{config.shift:g}-{cell['size']}").exists():
        raise MemoryError("no room")
    if config.note == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    with Path("computed").open("a") as log:
        print(config.shift, cell["size"], file=log)
    return [{"run": run, "value": np.float32(config.shift + run), "seed": -1} for run in range(3)]


def mean_gap(x1, y1, x2, y2, scale=1):
    """Also spoils its arguments, as a careless function might."""
    gap = scale * abs(y1.mean() - y2.mean())
    y1[:] = 0
    return gap


def echo(key, x1, y1, x2, y2, permutations, target, value=None):
    return (target == "categorical") / permutations if value is None else value
