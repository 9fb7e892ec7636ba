"""The keys of `experiment=calibration`."""

import copy
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from cdd_experiments.datasets.shifts import CHANGES, INPUTS, LAWS
from cdd_experiments.experiment import Columns, Count, Level, Rows, Settings, Several, one_of
from cdd_experiments.methods import OURS
from cdd_experiments.own_methods import OwnTests
from cdd_experiments.studies.calibration.cases import TITLES, Case

Inputs = Annotated[str, one_of(INPUTS)]
Family = Annotated[str, one_of(TITLES)]


class Cases(Settings):
    families: list[Family]
    public_rows: Several[Annotated[Rows, Field(ge=20)]]
    most_rows: dict[str, Rows]
    runs: dict[Family, dict[str, Count]]

    @model_validator(mode="after")
    def _runs_are_given(self) -> Self:
        if missing := set(self.families) - self.runs.keys():
            raise ValueError(f"runs needs counts for {min(missing)}")
        return self

    def takes(self, method: str, family: str, case: Case) -> bool:
        fits = all(case.rows <= most for name, most in self.most_rows.items() if name == method)
        return fits and method in self.runs[family]


class Config(OwnTests):
    OUR_METHODS = "conditional_test", "vn_correntropy", "rcit", "rcot", "gcm", "kci"

    dimensions: Several[Annotated[Columns, Field(ge=2, le=512)]]
    sizes: Several[tuple[Rows, Rows]]
    methods: Several[str]
    null_inputs: Several[Inputs]
    laws: Several[Annotated[str, one_of(LAWS)]]
    null_runs: dict[str, Count]
    change_inputs: Several[Inputs]
    changes: Several[Annotated[str, one_of(CHANGES)]]
    change_runs: dict[str, Count]
    permutations: Count
    level: Level
    # The runs that release 0.1.0 stored lack this key.
    cases: Cases | None = None

    @classmethod
    def _with_defaults(cls, values: dict[str, Any], own: list[str]) -> dict[str, Any]:
        """Gives each of the user's methods as many runs as our test, unless it has a count."""
        values = copy.deepcopy(values)
        families = cases.get("runs") if isinstance(cases := values.get("cases"), dict) else None
        of_families = families.values() if isinstance(families, dict) else []
        for counts in [values.get("null_runs"), values.get("change_runs"), *of_families]:
            if isinstance(counts, dict) and OURS in counts:
                counts |= {name: counts[OURS] for name in own if name not in counts}
        return values

    @model_validator(mode="after")
    def _runs_are_given(self) -> Self:
        of_cases = [self.cases.most_rows, *self.cases.runs.values()] if self.cases else []
        named = {
            name for counts in [self.null_runs, self.change_runs, *of_cases] for name in counts
        }
        if unknown := named - {*self.OUR_METHODS, *self.methods}:
            raise ValueError(f"a count is given for {min(unknown)!r}, which is not a method")
        if missing := set(self.methods) - (self.null_runs.keys() & self.change_runs.keys()):
            raise ValueError(f"null_runs and change_runs each need a count for {min(missing)}")
        return self
