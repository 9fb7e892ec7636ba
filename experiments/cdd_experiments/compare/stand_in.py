"""Two generated tables of flats, for a run that has no files."""

import numpy as np
import pandas as pd

from cdd_experiments.compare.files import TEXT, Table

_ROWS = 200


def tables(rng: np.random.Generator) -> list[Table]:
    """The second has larger flats, which alone is no change, and a higher price for each m²."""
    return [_flats(rng, "stand-in 1", 70, 3.0), _flats(rng, "stand-in 2", 80, 3.5)]


def _flats(rng: np.random.Generator, name: str, mean_area: float, rate: float) -> Table:
    area = rng.normal(mean_area, 18, _ROWS).clip(20)
    district = rng.choice(["centre", "suburb"], _ROWS)
    price = 210 + rate * (area - 60) + 40 * (district == "centre") + rng.normal(0, 12, _ROWS)
    columns = {"area": area.round(1), "district": district, "price": price.round(1)}
    return Table(name, pd.DataFrame(columns).astype(TEXT))
