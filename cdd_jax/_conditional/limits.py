"""The samples that can be adjusted for p(x): not too large, and with inputs in common."""

import jax
import numpy as np

from cdd_jax._arrays.batches import scaled_to_device, values_at_once
from cdd_jax._conditional.propensity import POOR_OVERLAP
from cdd_jax._conditional.rows import MOST_HELD
from cdd_jax._inputs.options import Target
from cdd_jax._inputs.warn import warn_user

MAX_INPUTS = 512
MAX_OUTPUTS = 32
# Ranks and counts of more rows would no longer be exact in float32.
MAX_ROWS = 10_000_000
# The tests and the effect hold about three numbers for each value, and 25 for each value of y.
MAX_VALUES = 320_000_000
MAX_VALUES_OF_Y = 40_000_000
# If all samples differ, the time grows with the square of their number.
MAX_SAMPLES = 100
# The test of many samples holds a label and a propensity for each row and sample.
MAX_LABELS = 100_000_000
# The adjusted divergence holds every candidate function, as its gradient needs.
_MAX_ROWS_HELD = 1_000_000
_MAX_VALUES_HELD = 20_000_000

_LABELS_PER_BATCH = 2**25
_MAX_BATCH = 1024
# Each redraw also holds a sum for each probe, and there may be 8,000 of those.
_BATCH_PER_BYTE = 2**-21
# Where many rows get their labels drawn again, each batch reads them all.
_BATCH_FOR_MANY = 256


def check_size(
    target: Target, rows: int, inputs: int, outputs: int, *, samples: int = 2, held: bool = False
) -> None:
    """Refuses samples that are too large. `held` is for a function that reads no blocks."""
    values = rows * (inputs + outputs)
    sizes = [
        ("rows", rows, _MAX_ROWS_HELD if held else MAX_ROWS),
        ("columns of x", inputs, MAX_INPUTS),
        ("columns of y", outputs if target == "continuous" else 1, MAX_OUTPUTS),
        ("values (rows times columns)", values, _MAX_VALUES_HELD if held else MAX_VALUES),
        ("values of y (rows times its columns or classes)", rows * outputs, MAX_VALUES_OF_Y),
        ("labels (rows times samples)", 0 if held else rows * samples, MAX_LABELS),
    ]
    for name, size, limit in sizes:
        if size > limit:
            raise ValueError(
                f"the samples have {size:,} {name}; the limit is {limit:,}, so pass a subset."
            )


def fitting_work(rows: int, columns: int, passes: int = 0) -> float:
    """A rough count of the multiplications that compiling would speed up.

    They are those to fit, and to pass over each candidate again. The factors were fitted to NumPy's
    times on one core. Many rows are faster on NumPy, which computes only the functions in use.
    """
    candidates, passes_to_fit = 600 + 20 * columns, 3000
    return 0 if rows > MOST_HELD else rows * candidates * (passes_to_fit + passes)


def redraws_per_batch(rows: int) -> int:
    most = scaled_to_device(_BATCH_FOR_MANY if rows > MOST_HELD else _MAX_BATCH, _BATCH_PER_BYTE)
    return most if rows > MOST_HELD else min(values_at_once(_LABELS_PER_BATCH) // rows, most)


def warn_if_poor_overlap(overlap: jax.Array, consequence: str) -> None:
    """Takes the overlap of two samples, or the (k,) overlaps of each sample with the rest."""
    if (
        isinstance(overlap, jax.core.Tracer)
        or not (poor := np.asarray(overlap) < POOR_OVERLAP).any()
    ):
        return
    which = f"samples {np.flatnonzero(poor).tolist()} and the rest" if poor.ndim else "samples"
    warn_user(
        f"the {which} overlap poorly ({np.asarray(overlap).min():.2f}): x almost tells them apart, "
        f"so {consequence}. Drop columns that mark the sample, such as a date.",
        RuntimeWarning,
    )
