"""Starting a sweep's folder before any job is launched, whatever the launcher."""

import json
import sys
from pathlib import Path
from typing import Any, ClassVar

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf, read_write

from cdd_experiments.experiment import UsageError
from cdd_experiments.reporting.looks import Look
from cdd_experiments.runner.config import Appearance, parse_look
from cdd_experiments.runner.sweeps.folder import Plan, SweepFolder


class Planner(Callback):
    """Hydra calls no callback after a sweep in which a job failed, so `cli` finishes `begun`."""

    begun: ClassVar[list[tuple[SweepFolder, Look]]] = []

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        hydra = config.hydra
        sweep = SweepFolder(Path(hydra.sweep.dir).absolute())
        try:
            # A key that is itself swept has its default here.
            keys = OmegaConf.masked_copy(config, list(Appearance.model_fields))
            look = parse_look(OmegaConf.to_container(keys))
            sweep.start(Plan(arguments=sys.argv[1:], jobs=_jobs(hydra)))
        except (UsageError, OSError) as error:
            # Hydra would turn an ordinary exception into a warning, and carry on.
            sys.exit(f"cdd: {error}")
        self.begun.append((sweep, look))
        # Each job composes its own config, and must find this folder even if `output_dir` is swept.
        with read_write(hydra.overrides.hydra):
            folder = json.dumps(sweep.path.as_posix(), ensure_ascii=False)
            hydra.overrides.hydra.append(f"hydra.sweep.dir={folder}")


def _jobs(hydra: DictConfig) -> list[list[str]]:
    """Returns each job's overrides. Other sweepers choose their jobs as they go, so have none."""
    if not hydra.sweeper._target_.endswith(f".{BasicSweeper.__name__}"):
        return []
    params = [f"{key}={value}" for key, value in (hydra.sweeper.params or {}).items()]
    parser = OverridesParser.create(GlobalHydra.instance().config_loader())
    overrides = parser.parse_overrides([*params, *as_written(hydra)])
    if any(o.is_sweep_override() and not o.is_discrete_sweep() for o in overrides):
        return []  # Hydra is about to refuse this sweep.
    (jobs,) = BasicSweeper.split_arguments(overrides, None)
    return jobs


def as_written(hydra: Any) -> list[str]:
    """Returns the overrides of a sweep or a job, with any ${...} in them left as it is."""
    return list(map(str, OmegaConf.to_container(hydra.overrides.task) or []))
