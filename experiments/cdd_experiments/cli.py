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
import pooch
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, OmegaConfBaseException

from cdd_experiments.experiment import UsageError
from cdd_experiments.runner.commands import execute
from cdd_experiments.runner.config import parse


@hydra.main(config_path="pkg://cdd_experiments.conf", config_name="config", version_base="1.3")
def _job(config: DictConfig) -> None:
    # The cache is set up here and not in `main`, since a launcher runs jobs in other processes.
    _cache_compilations()
    in_sweep = HydraConfig.get().mode == RunMode.MULTIRUN
    # Hydra adds a line to any error that reaches it, so a single job reports its own. In a sweep
    # the error must reach Hydra, which then goes on with the other jobs.
    with _sweep_job() if in_sweep else _one_line_errors():
        values = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
        execute(*parse(values), reuse=in_sweep)


def main() -> None:
    # With this set, Hydra raises its errors instead of printing several lines about each.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    # Parallel jobs and the benchmark's processes share a GPU, so none may claim most of it.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    with _one_line_errors():
        _job()


@contextlib.contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if str(error).startswith("Config group override must be"):
            sys.exit("cdd: experiment and profile take a name; `cdd --help` lists them.")
        # submitit is optional, so its errors, such as a refusal by Slurm, are known by name.
        expected = UsageError, HydraException, OmegaConfBaseException, OSError
        if not isinstance(error, expected) and type(error).__name__ != "FailedJobError":
            raise
        sys.exit(f"cdd: {_one_line(error)}")
    except KeyboardInterrupt:
        print("cdd: interrupted; the same command resumes the run.", file=sys.stderr)
        sys.exit(130)


@contextlib.contextmanager
def _sweep_job() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        print(f"cdd: job {HydraConfig.get().job.num} failed: {_one_line(error)}", file=sys.stderr)
        raise
    finally:
        # Compiled programs hold memory maps, and Linux ends a process that has too many.
        jax.clear_caches()


def _cache_compilations() -> None:
    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = Path(pooch.os_cache("cdd-jax")) / "compiled"
        jax.config.update("jax_compilation_cache_dir", str(folder))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def _one_line(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return f"there is no {group} {name!r}; choose from {', '.join(error.options)}."
    if isinstance(error, OverrideParseException):
        return f"cannot read {error.override!r}; write key=value, with quotes round odd text."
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
