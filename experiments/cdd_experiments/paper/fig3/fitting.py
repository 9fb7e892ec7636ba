"""One cell of Fig. 3: every method, tuned and tested on one split."""

import itertools
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.spatial import distance

import cdd_jax
from cdd_experiments.baselines import ccmtl, mssl, mtrl
from cdd_experiments.datasets import patients
from cdd_experiments.experiment import Cell, Labels, Output, UsageError
from cdd_experiments.methods import ADJUSTED, POOR_OVERLAP, VARIANTS
from cdd_experiments.paper.fig3.config import GRAPHS, OWN, RANDOM, Config
from cdd_experiments.paper.fig3.design import Design, designs, folds, split


def cells(config: Config) -> list[Labels]:
    grid = itertools.product(config.readings, config.shares, range(config.splits))
    return [{"reading": reading, "share": share, "split": index} for reading, share, index in grid]


def run(config: Config, cell: Cell) -> Output:
    reading = config.reading[cell["reading"]]
    real = config.data.name == "parkinsons"
    data = patients.load(reading.time) if real else patients.stand_in(Cell({}, cell.seed).rng())
    draws = cell.without("reading", "share")
    rows = split(draws.rng(), data.tasks, cell["share"])
    _check_sizes(config, cell, *([len(y) for _, y in part] for part in rows))
    outer, *inner = map(designs, [rows, *folds(rows.training, config.folds)])

    results = []
    for method in config.methods:
        intercept = reading.intercept_of(method)
        candidates = reading.grids.candidates(method)
        errors = np.zeros(len(candidates))
        for fold in (design[intercept] for design in inner):
            edges, _ = _graph(config, method, fold, draws.rng(1))
            fits = _fits(config, method, fold, edges, candidates, config.mssl_search_steps)
            errors += [fold.squared_error(weights) for weights in fits]
        best, whole = candidates[errors.argmin()], outer[intercept]
        edges, notes = _graph(config, method, whole, draws.rng(1))
        (weights,) = _fits(config, method, whole, edges, [best], config.mssl_final_steps)
        results.append(
            {
                "method": method,
                "rmse": whole.squared_error(weights) ** 0.5,
                "validation_rmse": (errors.min() / config.folds) ** 0.5,
                **dict(zip(reading.grids.of(method), best, strict=True)),
                **({} if edges is None else _gaps(edges, data.traits)),
                **notes,
            }
        )
    return Output(results)


def _check_sizes(config: Config, cell: Cell, training: list[int], test: list[int]) -> None:
    needed = max(config.folds, 3)
    if min(training) < needed or not any(test):
        raise UsageError(
            f"a share of {cell['share']} leaves {min(training)} training rows for one patient and "
            f"{sum(test)} test rows in all; {config.folds} folds need {needed} and 1."
        )


def _graph(
    config: Config, method: str, design: Design, rng: np.random.Generator
) -> tuple[np.ndarray | None, dict[str, float]]:
    """Returns the method's edges, if it has a graph, and what to record about them."""
    if method not in GRAPHS:
        return None, {}
    notes: dict[str, float] = {}
    if method == OWN:
        distances = distance.squareform(distance.pdist(design.sums.ridge(1)))
    elif method == RANDOM:
        distances = distance.squareform(rng.random(math.comb(len(design.training), 2)))
    elif method == ADJUSTED:
        distances, notes = _adjusted_distances(design)
    else:
        distances = np.asarray(cdd_jax.pairwise_divergence(design.varying(), **VARIANTS[method]))
    return ccmtl.neighbour_graph(distances, config.neighbours), notes


def _adjusted_distances(design: Design) -> tuple[np.ndarray, dict[str, float]]:
    """Returns the divergences, with the pairs that cannot be judged put last, and their overlap.

    Age and sex would tell patients apart, and `varying` leaves them out. Where intercepts are free,
    the design has already centred each patient's x and y, so that levels do not count.
    """
    with warnings.catch_warnings():
        # The smallest training shares have too few rows, and count like the others.
        warnings.filterwarnings("ignore", "samples of .* rows are too few")
        found = cdd_jax.pairwise_divergence(design.varying(), adjusted=True, return_overlap=True)
    distances, overlaps = (np.asarray(matrix, float) for matrix in found)
    of_pairs = distance.squareform(overlaps, checks=False)
    notes = {"overlap": np.median(of_pairs), "poor_pairs": np.mean(of_pairs < POOR_OVERLAP)}
    return distances + (np.ptp(distances) + 1) * (overlaps < POOR_OVERLAP), notes


def _fits(
    config: Config,
    method: str,
    design: Design,
    edges: np.ndarray | None,
    candidates: Sequence[tuple[float, ...]],
    mssl_steps: int,
) -> Iterable[np.ndarray]:
    """Returns the weights for each candidate."""
    # MSSL and MTRL penalise a mean loss. Dividing their penalties by the rows makes it a summed
    # loss, so that one grid suits every share of training rows.
    rows, tolerance = design.rows_per_task, config.tolerance
    if edges is not None:
        return ccmtl.path(design.sums, edges, [penalty for (penalty,) in candidates], tolerance)
    if method == "mssl":
        return (
            mssl.fit(
                design.means, coupling / rows, sparsity, tolerance, config.mssl_rounds, mssl_steps
            )
            for coupling, sparsity in candidates
        )
    if method == "mtrl":
        return (
            mtrl.minimiser(design.means, ridge / rows, coupling / rows, tolerance)
            for ridge, coupling in candidates
        )
    if method == "ridge":
        return (design.sums.ridge(penalty) for (penalty,) in candidates)
    return [np.zeros_like(design.sums.crosses)]


def _gaps(edges: np.ndarray, traits: Mapping[str, np.ndarray]) -> dict[str, float]:
    """Returns how much neighbours differ in each trait, as a share of how much any two tasks do."""
    gaps = {}
    for name, values in traits.items():
        differences = distance.pdist(values[:, None], "cityblock")
        gaps[f"{name}_gap"] = distance.squareform(differences)[*edges.T].mean() / differences.mean()
    return gaps
