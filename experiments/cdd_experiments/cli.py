"""The `cdd` command."""

import contextlib
import difflib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import hydra
import jax
from hydra._internal.utils import get_args_parser
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, OmegaConfBaseException

from cdd_experiments.experiment import UsageError
from cdd_experiments.runner import compilations
from cdd_experiments.runner.commands import execute, finish_sweep
from cdd_experiments.runner.config import Actions, Job, parse
from cdd_experiments.runner.sweeps.folder import SweepFolder
from cdd_experiments.runner.sweeps.planning import Planner, as_written

# The launchers' errors, such as a refusal by Slurm or a killed job. submitit is optional, so they
# are known by name.
_KILLED = "UncompletedJobError", "TerminatedWorkerError"
_LAUNCHER_ERRORS = "FailedJobError", *_KILLED


@hydra.main(config_path="pkg://cdd_experiments.conf", config_name="config", version_base="1.3")
def _job(config: DictConfig) -> None:
    # The cache is set up here and not in `main`, since a launcher runs jobs in other processes.
    with compilations.cached():
        if HydraConfig.get().mode == RunMode.MULTIRUN:
            _sweep_job(config)
        else:
            # Hydra adds a line to any error that reaches it, so a single job reports its own.
            with _one_line_errors():
                execute(*_parsed(config))


def main() -> None:
    # With this set, Hydra raises its errors instead of printing several lines about each.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    # Parallel jobs and the benchmark's processes share a GPU, so none may claim most of it.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    OmegaConf.register_new_resolver("choices", _choices, replace=True)
    sys.argv[1:] = _overrides_first(sys.argv[1:])
    Planner.begun.clear()
    with _one_line_errors():
        try:
            _job()
        except Exception:
            _finish_sweeps()
            raise
        _finish_sweeps()


def _overrides_first(arguments: list[str]) -> list[str]:
    """Hydra refuses a flag between two overrides, as in `experiment=fig1 -m seed=0,1`."""
    parsed, rest = get_args_parser().parse_known_args(arguments)
    overrides = [*parsed.overrides, *(word for word in rest if not word.startswith("-"))]
    return sorted(arguments, key=lambda word: word not in overrides) if rest else arguments


def _parsed(config: DictConfig) -> tuple[Job, Actions]:
    return parse(OmegaConf.to_container(config, resolve=True, throw_on_missing=True))


def _sweep_job(config: DictConfig) -> None:
    settings = HydraConfig.get()
    sweep, overrides = SweepFolder(Path(settings.sweep.dir)), as_written(settings)
    sweep.note(overrides)
    stored: list[Path] = []
    try:
        run = execute(*_parsed(config), reuse=True, on_stored=stored.append)
        sweep.note(overrides, ended=True, run=run)
    except Exception as error:
        kind = "" if _is_expected(error) else f"{type(error).__name__}: "
        problem = f"{kind}{_one_line(error)}".removesuffix(": ")
        print(f"cdd: job {settings.job.num} failed: {problem}", file=sys.stderr)
        sweep.note(overrides, ended=True, run=next(iter(stored), None), error=problem)
        # The error must reach Hydra, which then goes on with the other jobs.
        raise
    finally:
        # Compiled programs hold memory maps, and Linux ends a process that has too many.
        jax.clear_caches()


def _finish_sweeps() -> None:
    for sweep, look in Planner.begun:
        # A sweep that was refused before any job began has nothing to report.
        if sweep.notes():
            finish_sweep(sweep, look)


def _choices(group: str) -> str:
    """Lists a config group for the help, with the configs in the user's own folders."""
    names = (
        GlobalHydra.instance()
        .config_loader()
        .get_group_options(
            group, config_name="config", overrides=list(HydraConfig.get().overrides.hydra)
        )
    )
    return ", ".join(sorted(names))


@contextlib.contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if str(error).startswith("Config group override must be"):
            sys.exit("cdd: experiment and profile take a name; `cdd --help` lists them.")
        if not _is_expected(error):
            raise
        sys.exit(f"cdd: {_one_line(error)}")
    except KeyboardInterrupt:
        print("cdd: interrupted; the same command resumes the run.", file=sys.stderr)
        sys.exit(130)


def _is_expected(error: Exception) -> bool:
    ours = UsageError, HydraException, OmegaConfBaseException, OSError
    return isinstance(error, ours) or type(error).__name__ in _LAUNCHER_ERRORS


def _one_line(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    if type(error).__name__ in _KILLED:
        return "a job was killed, perhaps for lack of memory or time; the same command resumes it."
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        choices = ", ".join(error.options)
        own = "; for one of your own, add --config-dir=FOLDER" * (group == "experiment")
        return f"there is no {group} {name!r}; choose from {choices}{own}."
    if isinstance(error, OverrideParseException):
        return f"cannot read {error.override!r}; write key=value, with quotes round odd text."
    if added := re.match(r"Could not override '(experiment\.own_\w+\..*|methods)'", first_line):
        return f"the config has no key {added[1]}; to add it, put + before the argument."
    if isinstance(cause := error.__cause__, ConfigAttributeError):
        known = list(map(str, cause.parent_node or []))
        guesses = difflib.get_close_matches(str(cause.key), known, n=1)
        remedy = f"did you mean {guesses[0]}?" if guesses else f"it has {', '.join(known)}."
        return f"the config has no key {cause.full_key}; {remedy}"
    if ambiguous := re.match("Ambiguous value for argument (.*)", first_line):
        return f"{ambiguous[1]} has several values; add -m to sweep them, or write a list as [a,b]."
    if "Could not override 'data'" in first_line:
        return "data belongs to each experiment; `cdd --cfg job` shows it as experiment.data."
    return first_line
