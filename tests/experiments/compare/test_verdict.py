"""The wording, from results made up here so that nothing is compiled."""

import numpy as np
import pytest
from scipy import stats

import cdd_jax
from cdd_experiments import compare
from cdd_experiments.compare.encoding import Samples
from cdd_experiments.compare.findings import Column, Description, Note, Sample
from cdd_experiments.compare.running import summarise
from cdd_experiments.compare.text import code_span
from cdd_experiments.experiment import Stored

SECOND = np.arange(80) >= 40
NOISE = np.tile(np.linspace(-1, 1, 40), 2)


def changes(mean=1.0, spread=1.0, shape=1.0, dependence=1.0, columns=(1, 1, 1, 1)):
    return cdd_jax.Changes(*map(np.float32, (mean, spread, shape, dependence, columns)))


@pytest.fixture
def stored(configure):
    config = configure("experiment=compare")[0].experiment

    def stored(pvalues, residuals=(NOISE,), targets=None, overlap=0.9, notes=(), dropped=0):
        description = Description(
            samples=[
                Sample(name="a.csv", rows=40, dropped_rows=0),
                Sample(name="b.csv", rows=40, dropped_rows=dropped),
            ],
            group=None,
            targets=[Column(name=k, categories=v) for k, v in (targets or {"y": None}).items()],
            inputs=[Column(name="town", categories=[*"pqr"]), Column(name="age", categories=None)],
            notes=list(notes),
        )
        x = np.column_stack([np.eye(3)[np.arange(80) % 3], NOISE + 5 * SECOND])
        samples = Samples(description, x, NOISE[:, None], np.array([0, 0, 0, 1]))
        smallest = min(pvalues.mean, pvalues.spread, pvalues.shape, pvalues.dependence)
        result = cdd_jax.ConditionalResult(
            statistic=-np.log(smallest),
            pvalue=smallest,
            null_distribution=np.linspace(0, 3, 999),
            evidence=cdd_jax.Changes(**{k: -np.log(p) for k, p in vars(pvalues).items()}),
            pvalues=pvalues,
            overlap=overlap,
            propensities=np.full(80, 0.5),
            residuals=np.column_stack(residuals),
        )
        return Stored(config, None, summarise(samples, result).arrays)

    return stored


def said(stored):
    return compare.report(stored).summary


def test_no_change_is_not_called_proof(stored):
    section = compare.report(stored(changes(mean=0.051)))
    assert section.summary.startswith("No change found in 'y' between 'a.csv' and 'b.csv'")
    assert "(p = 0.051; level 0.05)" in section.summary
    assert "not proof" in section.summary
    assert "Mean" not in section.summary
    assert section.records["compare.json"]["changed"] is False


def test_a_pvalue_at_the_level_rejects_despite_float32(stored):
    assert said(stored(changes(mean=0.05))).startswith("Changed")


@pytest.mark.parametrize(("offset", "words"), [(0.5, "higher"), (-3, "lower")])
def test_the_mean_has_a_direction_and_a_size(stored, offset, words):
    text = said(stored(changes(mean=0.001), [stats.zscore(NOISE + offset * NOISE.std() * SECOND)]))
    assert f"- Mean: 'y' is {words} in 'b.csv', by about {abs(offset)} s.d." in text
    assert "the smallest that 999 permutations can give" in text
    assert "Spread" not in text


@pytest.mark.parametrize(("factor", "words"), [(2, "more"), (0.5, "less")])
def test_the_spread_names_the_target_that_changed(stored, factor, words):
    residuals = [np.roll(NOISE, 8), NOISE * factor**SECOND]
    text = said(stored(changes(spread=0.01), residuals, {"u": None, "v": None}))
    assert f"- Spread: 'v' scatters {words} in 'b.csv' (p = 0.01)." in text


def test_a_changed_covariance_names_both_targets(stored):
    residuals = [NOISE, np.where(SECOND, -NOISE, NOISE)]
    text = said(stored(changes(spread=0.01), residuals, {"u": None, "v": None}))
    assert "the covariance of 'u' and 'v' is lower in 'b.csv'" in text


def test_the_class_that_moved_most_is_named_and_drawn(stored):
    residuals = [NOISE - SECOND, NOISE + 0.6 * SECOND, NOISE + 0.4 * SECOND]
    run = stored(changes(mean=0.01), residuals, {"y": ["cat", "dog", "猫"]})
    assert "'y' is less often 'cat' in 'b.csv'" in said(run)
    ticks = compare.plot(run)["compare"].axes[1].get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["cat", "dog", "class 3"]
    two = stored(changes(mean=0.01), [-NOISE - SECOND, NOISE + SECOND], {"y": ["cat", "dog"]})
    assert "'y' is more often 'dog' in 'b.csv'" in said(two)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ((1, 1, 0.002, 1), "with 'town' (p"),
        ((1, 0.04, 1, 0.002), "with 'age' and 'town' (p"),
        ((1, 1, 0.2, 1), "with the columns together"),
    ],
)
def test_indicators_lead_back_to_the_users_column(stored, columns, words):
    text = said(stored(changes(shape=0.03, dependence=0.002, columns=columns)))
    first, second = text.splitlines()[1:3]
    assert first.startswith(f"- Dependence: the difference varies {words}")
    assert second.startswith("- Shape")


def test_poor_overlap_warns_and_names_the_column(stored):
    assert "Warning" not in said(stored(changes(), overlap=0.2))
    text = said(stored(changes(), overlap=0.199))
    assert "Warning: the overlap is only 0.19" in text
    assert "'age' most of all" in text


def test_what_reading_dropped_skipped_or_inferred_is_reported(stored):
    title = Note(kind="title", names=["b.csv"], count=2)
    mark = Note(kind="mark", column="age", names=["1,250"], value="1.25")
    text = said(stored(changes(), notes=[title, mark], dropped=7))
    assert "In 'age', '1,250' was read as 1.25" in text
    assert "Rows: 40 in 'a.csv' and 40 in 'b.csv' (7 dropped for missing values)." in text
    assert "Skipped 2 rows above the header of 'b.csv'." in text


@pytest.mark.parametrize(
    ("text", "markdown"),
    [("<b>*a*", "`<b>*a*`"), ("`a`` [b](c)", "``` `a`` [b](c) ```"), ("a\n# b", r"`a\n# b`")],
)
def test_text_cannot_leave_its_code_span(text, markdown):
    assert code_span(text) == markdown
