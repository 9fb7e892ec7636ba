import jax
import jax.numpy as jnp
import pandas as pd
import pytest
from jax import lax

from cdd_experiments.experiment import Cell
from cdd_experiments.studies.benchmark import loops


def repeated(trips, step=jnp.sin, **options):
    return lambda x: lax.fori_loop(0, trips, lambda _, state: step(state), x, **options)


def until_small(step):
    return lambda x: lax.while_loop(lambda state: state.sum() > 1, step, x)


PROGRAMS = {
    "no loop": (jnp.cumsum, 0, 0),
    "one for each row": (lambda x: lax.map(jnp.sin, x), 10**9, 0),
    "one for each batch": (lambda x: lax.map(jnp.sin, x, batch_size=10**6), 1000, 0),
    "in sequence": (lambda x: repeated(3)(repeated(4)(x)), 7, 0),
    "nested": (repeated(3, repeated(4)), 12, 0),
    "unrolled": (repeated(10, unroll=4), 3, 0),
    "unrolled around a loop": (repeated(10, repeated(2), unroll=5), 20, 0),
    "batched": (jax.vmap(repeated(5)), 5, 0),
    "under jit and checkpoint": (jax.jit(jax.checkpoint(repeated(5))), 5, 0),
    "forwards and backwards": (jax.grad(lambda x: repeated(5)(x).sum()), 10, 0),
    "branches": (lambda x: lax.cond(x[0] > 0, repeated(3), repeated(8), x), 8, 0),
    "until a value is reached": (until_small(jnp.sin), 1, 1),
    "around and inside such a loop": (repeated(3, until_small(repeated(4))), 12, 1),
}


@pytest.mark.parametrize(("function", "steps", "while_loops"), PROGRAMS.values(), ids=PROGRAMS)
def test_small_programs_have_their_known_counts(function, steps, while_loops):
    assert loops.count(function, jax.ShapeDtypeStruct((10**9,), "float32")) == (steps, while_loops)


def test_the_table_shows_a_loop_over_the_rows(configure, monkeypatch):
    sizes = "experiment.loops={functions:[marginal_test],rows:[10,2000],columns:2}"
    config = configure("experiment=benchmark", sizes)[0].experiment
    monkeypatch.setattr("cdd_jax.marginal_test", lambda key, x1, x2, **_: lax.map(jnp.sin, x1))
    labels = {"method": "marginal_test", "p": 2, "permutations": 5}
    rows = pd.DataFrame(labels | row for row in loops.measure(config, Cell(labels, 0)))
    assert "| `marginal_test` | 10 (0) | 2,000 (0) |" in loops.report(config, rows).text


def test_an_accelerator_takes_more_rows_at_a_time_than_a_cpu(configure):
    sizes = "experiment.loops={functions:[marginal_test],rows:[500,500000],columns:10}"
    config = configure("experiment=benchmark", sizes)[0].experiment
    rows = loops.measure(config, Cell({"method": "marginal_test", "p": 10, "permutations": 99}, 0))
    steps = pd.DataFrame(rows).pivot_table("steps", "gigabytes", "rows")
    growth = steps[500_000] / steps[500]
    assert growth[60] < 2 < 10 < growth[0]
