import copy
import functools
import shutil
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest
from hydra import compose, initialize_config_module
from matplotlib.figure import Figure
from omegaconf import OmegaConf

from cdd_experiments import cli
from cdd_experiments.datasets.generated_streams import CHANGES
from cdd_experiments.datasets.streams import Stream
from cdd_experiments.paper import table1
from cdd_experiments.paper.fig8.autoencoder import scores
from cdd_experiments.reporting.presentation import STYLE
from cdd_experiments.runner.commands import execute
from cdd_experiments.runner.config import parse


@pytest.fixture(autouse=True)
def _cheaper_scores(monkeypatch):
    """Fig. 8 caches its classifier and its priors' quantiles, so every test shrinks them alike."""
    monkeypatch.setattr(scores, "PRIOR_DRAWS", 50_000)
    monkeypatch.setattr(scores, "_CLASSIFIER_STEPS", 400)


@functools.cache
def composed(*overrides):
    with initialize_config_module("cdd_experiments.conf", version_base="1.3"):
        config = compose("config", list(overrides), return_hydra_config=True)
    values = OmegaConf.to_container(config)
    values["name"] = values.pop("hydra")["runtime"]["choices"]["experiment"]
    return values


@pytest.fixture
def configure():
    """Composes and checks a config from overrides, as the command does."""
    return lambda *overrides: parse(copy.deepcopy(composed(*overrides)))


@pytest.fixture
def cdd(configure, tmp_path, monkeypatch):
    """Runs one job in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *overrides: execute(*configure(*overrides))


@pytest.fixture
def main(tmp_path, monkeypatch, capsys):
    """Runs the command in this process, which saves its imports; returns what it printed."""
    monkeypatch.chdir(tmp_path)
    # The command sets these variables, and a sweep drops programs that other tests will reuse.
    for name in "HYDRA_FULL_ERROR", "XLA_PYTHON_CLIENT_PREALLOCATE":
        monkeypatch.setenv(name, "0")
    monkeypatch.setattr(jax, "clear_caches", lambda: None)

    def main(*arguments):
        monkeypatch.setattr(sys, "argv", ["cdd", *arguments])
        cli.main()
        return capsys.readouterr().out

    return main


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Installs a user's experiment and methods as the module `toy`, and returns its file."""
    (tmp_path / "conf/experiment").mkdir(parents=True)
    settings = "_target_: toy\nshift: 0\nnote: plain\nsizes: [2, 3]\n"
    (tmp_path / "conf/experiment/toy.yaml").write_text(settings)
    shutil.copy(Path(__file__).with_name("toy.py"), tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setitem(STYLE, "savefig.dpi", 30)
    monkeypatch.delitem(sys.modules, "toy", raising=False)
    yield tmp_path / "toy.py"
    sys.modules.pop("toy", None)


@pytest.fixture
def command(tmp_path):
    """Starts the installed `cdd` in an empty folder."""

    def start(*arguments):
        return subprocess.Popen(
            [Path(sys.executable).with_name("cdd"), *arguments],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


@pytest.fixture
def blank_figure(monkeypatch):
    """Spares a test of the runner from drawing Table 1, which takes longer than a small run."""
    monkeypatch.setattr(table1, "plot", lambda _: {"table1": Figure(figsize=(1, 1))})


@pytest.fixture
def with_power():
    """Gives each point 100 runs, of which the share `power(rows)` reject."""

    def with_power(points, power):
        rows = points.merge(pd.DataFrame({"run": range(100)}), how="cross")
        return rows.assign(pvalue=np.where(rows["run"] < np.round(100 * power(rows)), 0.01, 0.5))

    return with_power


@pytest.fixture
def flipped():
    """A stream of 800 rows whose labels flip half way."""
    change = CHANGES["labels flipped"]
    return Stream.generated(np.random.default_rng(0), [change.before, change.after], 400)
