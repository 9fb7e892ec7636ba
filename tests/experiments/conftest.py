import subprocess
import sys
from pathlib import Path

import pytest
from hydra import compose, initialize_config_module
from omegaconf import OmegaConf

from cdd_experiments.runner.commands import execute
from cdd_experiments.runner.config import parse


@pytest.fixture
def configure():
    """Composes and checks a config from overrides, as the command does."""

    def configure(*overrides):
        with initialize_config_module("cdd_experiments.conf", version_base="1.3"):
            config = compose("config", list(overrides), return_hydra_config=True)
        values = OmegaConf.to_container(config)
        values["name"] = values.pop("hydra")["runtime"]["choices"]["experiment"]
        return parse(values)

    return configure


@pytest.fixture
def cdd(configure, tmp_path, monkeypatch):
    """Runs one job in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *overrides: execute(*configure(*overrides))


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
