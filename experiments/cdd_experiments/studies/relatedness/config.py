"""The settings of the relatedness study."""

from typing import Annotated

from pydantic import Field

from cdd_experiments.datasets import crossed_tasks, shifts
from cdd_experiments.experiment import Count, Positive, Settings, Several, one_of
from cdd_experiments.methods import ADJUSTED, VARIANTS
from cdd_experiments.own_methods import OwnDivergences

# With fewer rows, a task might have one class only, or no two distinct rows.
TaskRows = Annotated[int, Field(ge=20, le=5000, strict=True)]
Repeats = Annotated[int, Field(ge=2, strict=True)]
Inputs = Annotated[int, Field(ge=5, le=512, strict=True)]


class Grids(Settings):
    """What the rivals choose among. Each is in s.d. of the pooled column, unless it says not.

    Attributes:
        width: of the correntropy kernel.
        y_scale: what conditional KL multiplies y by, before it looks for neighbours.
        x_width: of the kernel on x, divided by the square root of the number of columns.
        y_width: of the kernel on y.
        ridge: added to the diagonal of conditional MMD's kernel matrices.
    """

    width: Several[Positive]
    y_scale: Several[Positive]
    x_width: Several[Positive]
    y_width: Several[Annotated[Positive, Field(ge=0.05)]]
    ridge: Several[Positive]

    def of(self, method: str) -> dict[str, list[float]]:
        names = {
            "vn_correntropy": ["width"],
            "logdet_correntropy": ["width"],
            "conditional_kl": ["y_scale"],
            "conditional_mmd": ["x_width", "y_width", "ridge"],
            "conditional_cs": ["x_width", "y_width"],
        }
        return {name: sorted(getattr(self, name)) for name in names.get(method, [])}


class Nulls(Settings):
    laws: Several[Annotated[str, one_of(shifts.LAWS)]]
    inputs: Several[Annotated[str, one_of(shifts.INPUTS)]]
    sizes: Several[tuple[TaskRows, TaskRows]]
    columns: Inputs
    runs: Repeats


class Timing(Settings):
    tasks: Annotated[int, Field(ge=2, le=2000, strict=True)]
    rows: TaskRows
    columns: Inputs


class Config(OwnDivergences):
    OUR_METHODS = ADJUSTED, *VARIANTS, "conditional_kl", "conditional_mmd", "conditional_cs"

    sets: Several[Annotated[str, one_of(crossed_tasks.NAMES)]]
    methods: Several[str]
    rows: TaskRows
    copies: Annotated[int, Field(ge=2, le=100, strict=True)]
    repeats: Repeats
    tuning_draws: Count
    grids: Grids
    nulls: Nulls
    timing: Timing
