"""The top-level config, checked."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field, SerializeAsAny, ValidationError, model_validator

from cdd_experiments.experiment import Count, Experiment, Positive, Settings, UsageError
from cdd_experiments.reporting.looks import Format, Look
from cdd_experiments.runner.own_experiment import OwnExperiment
from cdd_experiments.runner.registry import EXPERIMENTS

Checked = TypeVar("Checked", bound=Settings)
# Hydra reads a name such as 2024 as a number.
Folder = Annotated[Path, BeforeValidator(lambda name: str(name) if type(name) is int else name)]
Item = TypeVar("Item")
OneOrMore = Annotated[
    list[Item], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Appearance(Settings):
    """The keys that say how figures look."""

    style: OneOrMore[str] | None = None
    figure_width: Annotated[Positive, Field(ge=2, le=50)] | None = None
    formats: OneOrMore[Format] = Field(["pdf"])

    @cached_property
    def look(self) -> Look:
        return Look.of(self.style or [], self.figure_width, self.formats)


class Actions(Appearance):
    """What to do and where. None of it changes a number, and none of it is stored."""

    output_dir: Folder
    run_dir: Folder | None
    redraw: Folder | None
    publish: bool
    results_dir: Folder
    parts: Count
    part: Annotated[int, Field(ge=0, strict=True)]
    merge: Folder | None
    skip: dict[str, Any] | None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.part >= self.parts:
            raise UsageError(f"part is {self.part}; it should be below parts, {self.parts}.")
        if self.parts > 1 and self.run_dir is None:
            raise UsageError("parts needs a folder that its jobs share; add run_dir=FOLDER.")
        if self.skip and self.run_dir is None:
            raise UsageError("skip leaves a run to be finished later; add run_dir=FOLDER.")
        if self.merge and self.redraw:
            raise UsageError("merge and redraw are both set; merge also draws, so drop redraw.")
        # Reading the style now refuses a bad one before anything is computed.
        _ = self.look
        return self


class Job(Settings):
    """Everything that a run's numbers depend on."""

    name: str
    profile: Literal["paper", "quick"]
    seed: Annotated[int, Field(ge=0, strict=True)]
    dtype: Literal["float32", "float64"]
    experiment: SerializeAsAny[Settings]
    # The runner fills this in, so that a run on files that have since changed is another job.
    data_sha256: str | None = None
    # The module of a user's own experiment, which the config gives as `experiment._target_`.
    target: str | None = None

    @property
    def module(self) -> Experiment:
        return _experiment(self.name, self.target)

    def as_config(self) -> dict[str, Any]:
        """Returns what `parse_job` would turn into this job."""
        unused = {"target", "data_sha256"} if self.data_sha256 is None else {"target"}
        config = self.model_dump(mode="json", exclude=unused)
        if self.target:
            config["experiment"] = {"_target_": self.target, **config["experiment"]}
        return config


def parse(config: Any) -> tuple[Job, Actions]:
    """Splits the composed config into its two parts."""
    actions = {key: config.pop(key) for key in Actions.model_fields if key in config}
    return parse_job(config), _validated(Actions, actions)


def parse_look(config: Any) -> Look:
    return _validated(Appearance, config).look


def parse_job(config: dict[str, Any]) -> Job:
    name, values, target = config.get("name"), config.get("experiment"), None
    if isinstance(values, dict):
        values = dict(values)
        target = values.pop("_target_", None)
    settings = _validated(_experiment(name, target).Config, values, "experiment")
    return _validated(Job, {**config, "experiment": settings, "target": target})


def _experiment(name: Any, target: Any) -> Experiment:
    is_ours = name in list(EXPERIMENTS)
    if is_ours and target is None:
        return EXPERIMENTS[name]
    if is_ours:
        raise UsageError(f"{name} is ours and takes no _target_; give your config another name.")
    if target is None:
        raise UsageError(
            f"there is no experiment {name!r}; name its module with _target_ in its config, or "
            f"choose from {', '.join(EXPERIMENTS)}."
        )
    return OwnExperiment(name, target)


def _validated(model: type[Checked], values: Any, *prefix: str) -> Checked:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
    key = ".".join([*prefix, *(str(part) for part in problem["loc"] if part != "[key]")])
    cause = problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if problem["type"] == "extra_forbidden":
        raise UsageError(f"the config has no key {key}; `cdd --cfg job` lists the keys.")
    if problem["type"] == "missing":
        raise UsageError(f"{key} is missing; give it a value.")
    if problem["type"] == "list_type":
        cause = "it should be a list, such as [a,b]; to sweep lists, write [a],[b]"
    shown = "is invalid" if isinstance(problem["input"], dict) else f"is {problem['input']!r}"
    raise UsageError(f"{key} {shown}; {cause[0].lower()}{cause[1:]}.")
