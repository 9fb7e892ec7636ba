import itertools

import jax
import numpy as np
import pytest
from sklearn.preprocessing import scale

import cdd_jax
import reference
from cdd_jax.sklearn import DivergenceSelector
from helpers import assert_trees_close, each_variant, jitted

ROWS, COLUMNS, K = 120, 7, 4


def problem(seed=0, columns=COLUMNS):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(ROWS, columns)) + rng.normal(size=(ROWS, 1)) / 2
    return x, x[:, 1] - 2 * x[:, 4] + np.abs(x[:, 2]) + rng.normal(size=ROWS) / 2


def brute_force(x, y, k, divergence, key=None, **options):
    """Evaluates Eq. 11 afresh for each candidate at each step."""
    count = x.shape[1]
    order = np.arange(ROWS) if key is None else np.asarray(jax.random.permutation(key, ROWS))
    z, shuffled = np.column_stack([x, y]), np.column_stack([x[np.argsort(order)], y])
    options = {"width": reference.silverman(z), "standardize": False} | options
    a, b = reference.matrices(z, shuffled, **options)
    if key is None:
        b[:count, count:] = b[count:, :count] = 0
    chosen, scores = [], []

    def score(candidate):
        kept = np.ix_(*[[*chosen, candidate, *range(count, len(a))]] * 2)
        return reference.between(a[kept], b[kept], len(chosen) + 1, divergence)

    for _ in range(k):
        best = max(set(range(count)) - set(chosen), key=score)
        scores.append(score(best))
        chosen.append(best)
    return chosen, scores


def assert_selects(result, expected, relative):
    assert result.indices.tolist() == expected[0]
    np.testing.assert_allclose(result.scores, expected[1], rtol=relative)


@each_variant
def test_it_picks_what_brute_force_picks(variant):
    for seed in range(3):
        x, y = problem(seed)
        z = (np.c_[x, y] - np.c_[x, y].mean(axis=0)) / np.c_[x, y].std(axis=0)
        oriented = z[:, :-1] * np.sign(z[:, -1] @ z[:, :-1])[None]
        result = cdd_jax.select_features(x, y, K, **variant)
        assert_selects(result, brute_force(oriented, z[:, -1], K, **variant), 1e-3)


@each_variant
def test_so_does_the_shuffle_with_vector_y_on_raw_columns(variant, key, float64):
    x, y = problem()
    x, y = x * np.logspace(-1, 1, COLUMNS)[None], np.c_[y, np.sin(x[:, 0])]
    result = cdd_jax.select_features(x, y, K, standardize=False, key=key, **variant)
    assert_selects(result, brute_force(x, y, K, key=key, **variant), 1e-8)


def test_so_do_class_labels_among_many_columns():
    """With so many, columns of the matrix are computed as they are needed."""
    x, y = problem(columns=70)
    classes = np.digitize(y, [0, 2])
    options = {"divergence": "von_neumann", "width": 2.0, "ridge": 0.01}
    result = cdd_jax.select_features(
        x, np.array(list("cab"))[classes], 2, target="categorical", standardize=False, **options
    )
    assert_selects(result, brute_force(x, np.eye(3)[classes], 2, **options), 1e-3)


def test_so_does_a_search_whose_second_choice_looked_worst_at_first(way):
    """Column 0 says nothing about y by itself, but is the noise in column 1."""
    x = np.random.default_rng(0).normal(size=(ROWS, 70))
    y = x[:, 1].copy()
    x[:, 0] -= y * np.polyfit(y, x[:, 0], 1)[0]
    x[:, 1] += x[:, 0] / 2
    x[:, 0] += x[:, 2] / 4
    options = {"divergence": "logdet", "width": 5.0, "standardize": False}
    expected = brute_force(x, y, 2, **options)
    assert expected[0] == [1, 0]
    assert_selects(way(cdd_jax.select_features, k=2, **options)(x, y), expected, 1e-3)


def test_so_do_the_selectors_defaults():
    x, y = problem()
    selector = DivergenceSelector(K).fit(x, classes := np.digitize(y, [0, 2]))
    options = {name: selector.get_params()[name] for name in ("divergence", "matrix", "width")}
    chosen, scores = brute_force(scale(x), scale(np.eye(3)[classes]), K, ridge=1e-7, **options)
    assert selector.indices_.tolist() == chosen
    np.testing.assert_allclose(selector.divergences_, scores, rtol=1e-2)


def test_the_matrix_of_many_columns_is_never_formed():
    x, y = (jax.ShapeDtypeStruct(shape, np.float32) for shape in [(1000, 20_000), (1000,)])
    program = jax.jit(lambda x, y: cdd_jax.select_features(x, y, 20)).lower(x, y)
    assert "1000x20000x" in program.as_text()
    assert "20000x20000" not in program.as_text()
    assert program.compile().memory_analysis().temp_size_in_bytes < 1e9


@each_variant
def test_copies_come_after_other_columns_and_constants_last(variant):
    x, y = problem()
    x[:, 0], x[:, 3], x[:, 5] = 7, 1e9 - 1e3 * x[:, 4], x[:, 4]
    result = cdd_jax.select_features(x, y, COLUMNS, **variant)
    first, second, *others, constant = result.indices.tolist()
    assert first in {3, 4, 5}
    assert (second, others[:2], constant) == (1, [2, 6], 0)
    assert np.isfinite(result.scores).all()


def test_units_offsets_and_signs_change_nothing():
    x, y = problem()
    expected = cdd_jax.select_features(x, y, K)
    for scales, sign in itertools.product([-1e6, np.resize([1e-6, -1], (1, COLUMNS))], [1, -1]):
        result = cdd_jax.select_features(scales * (x + 1e9), sign * y, K)
        assert_selects(result, (expected.indices.tolist(), expected.scores), 1e-3)


@each_variant
def test_more_columns_than_rows_and_exact_fits_stay_finite(variant):
    x = np.random.default_rng(0).normal(size=(12, 60))
    for y in x[:, 9], np.ones(12):
        result = cdd_jax.select_features(x, y, 60, **variant)
        assert sorted(result.indices.tolist()) == list(range(60))
        assert np.isfinite(result.scores).all()
        assert result.indices[0] == (9 if y.std() else 0)


def test_twenty_steps_compile_once(compilations):
    x, y = problem(columns=25)
    options = {"k": 20, "divergence": "logdet"}
    for width in 1.0, 2.0:
        expected = cdd_jax.select_features(x, y, width=width, **options)
        assert_trees_close(jitted(cdd_jax.select_features, **options)(x, y, width=width), expected)
    assert len(compilations) == 1


@pytest.mark.parametrize(
    ("columns", "k", "message"),
    [
        (7, 8, "k is 8, but x has 7 columns"),
        (7, 0, "k is 0"),
        (7, 2.5, "k is 2.5"),
        (50_000, 1000, "the limit is 4 GB"),
    ],
)
def test_a_bad_k_is_named(columns, k, message):
    with pytest.raises(ValueError, match=message):
        cdd_jax.select_features(np.ones((3, columns)), np.ones(3), k)
