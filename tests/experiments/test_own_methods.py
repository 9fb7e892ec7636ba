"""Users' methods in our experiments, and mistakes in their own experiments."""

import sys
from pathlib import Path

import pandas as pd
import pytest

from cdd_experiments.experiment import Cell, UsageError
from cdd_experiments.paper import table1
from cdd_experiments.studies import calibration, relatedness

pytestmark = pytest.mark.usefixtures("toy", "blank_figure")
TINY = (
    "experiment.readings=[literal]",
    "experiment.dimensions=[2]",
    "experiment.methods=[conditional_kl]",
    "experiment.rows=20",
    "experiment.runs=1",
    "experiment.permutations=19",
)
GAP = "+experiment.own_divergences.gap._target_=toy.mean_gap"
ECHO = "+experiment.own_tests.echo._target_=toy.echo"


def test_entries_change_no_other_row_and_their_run_redraws_without_their_code(cdd):
    cdd(*TINY, "run_dir=alone")
    cdd(*TINY, GAP, ECHO, "+experiment.own_tests.echo.value=0.25", "run_dir=beside")
    lines = Path("beside/rows.csv").read_text().splitlines()
    ours = [line for line in lines if ",gap," not in line and ",echo," not in line]
    assert ours == Path("alone/rows.csv").read_text().splitlines()
    rows = pd.read_csv("beside/rows.csv").set_index(["method", "first", "second"]).sort_index()
    assert set(rows.loc["echo", "pvalue"]) == {0.25}
    # The mean of y differs greatly between models (a) and (c).
    assert rows.loc[("gap", "a", "c"), "pvalue"] <= 0.1 < rows.loc["gap", "pvalue"].max()
    sys.modules["toy"] = None  # Importing it now fails.
    cdd("redraw=beside")
    assert "| 2 | echo | (a) |" in Path("beside/table1.md").read_text(encoding="utf-8")


def test_an_entry_sees_the_same_samples_and_key_as_our_methods(configure):
    entry = "+experiment.own_tests.same={_target_:cdd_jax.permutation_test,standardize:false}"
    config = configure(*TINY, entry)[0].experiment
    labels = table1.cells(config)[2]
    ours, same = (
        table1.run(config, Cell(labels | {"method": method}, 0)).rows
        for method in ("vn_correntropy", "same")
    )
    assert ours == same


def test_calibration_tells_a_test_its_target_and_gives_it_our_count_of_runs(configure):
    counts = "+experiment.change_runs.echo=3"
    config = configure("experiment=calibration", ECHO, counts)[0].experiment
    labels = {"p": 3, "n1": 20, "n2": 20, "inputs": "shifted", "method": "echo"}

    def pvalues(law):
        return [r["pvalue"] for r in calibration.run(config, Cell(labels | {"law": law}, 0)).rows]

    assert pvalues("class") == [round(1 / 199, 6)] * 200
    assert pvalues("offset") == [0] * 3


def test_relatedness_scores_a_divergence_on_unspoilt_tasks(configure):
    config = configure("experiment=relatedness", "experiment.repeats=2", GAP)[0].experiment
    cell = Cell({"study": "ranking", "set": "means", "method": "gap"}, 0)
    assert cell.labels in relatedness.cells(config)
    negated = configure(
        "experiment=relatedness", "experiment.repeats=2", GAP, GAP.split("_t")[0] + "scale=-1"
    )[0].experiment
    auc, opposite = (relatedness.run(c, cell).rows[0]["inputs_auc"] for c in (config, negated))
    assert auc > 0.6
    assert auc + opposite == pytest.approx(1)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("tests.a={_target_:nowhere.f}", r"own_tests\.a cannot load nowhere\.f \(ModuleNotFound"),
        ("tests.a={_target_:toy.mean_gap,k:1}", r"cannot call toy\.mean_gap\(key, .*, k=\.\.\.\)"),
        ("tests.a={_target_:toy.echo,value:2}", "returned 2; it should return a p-value"),
        (
            "tests.a={_target_:toy.echo,value:nan}",
            r"in the cell reading=literal,.*method=a, .* returned nan",
        ),
        ("tests.a={_target_:toy.echo,value:[1,2]}", "returned a list"),
        ("tests.a={value:1}", r"own_tests\.a\._target_ is missing"),
        ("tests.KCI=toy.echo", "the name of one of our methods"),
        ("divergences.a-b=toy.mean_gap", "words of letters and digits"),
    ],
)
def test_a_bad_entry_is_named(cdd, entry, message):
    with pytest.raises(UsageError, match=message):
        cdd(*TINY, f"+experiment.own_{entry}")


@pytest.mark.parametrize(
    ("argument", "code", "message"),
    [
        ("experiment._target_=nowhere", "", "cannot load the module nowhere"),
        ("~experiment._target_", "", "name its module with _target_"),
        ("name=table1", "", "table1 is ours"),
        ("experiment.sizes=[2,2]", "", "different labels for each cell"),
        ("seed=0", "del run", "toy has no run"),
        ("seed=0", "def run(*_): pass", r"toy\.run should return a list"),
        ("seed=0", "def run(*_): return [{'a': np.ones(2)}]", r"arrays go in Output\.arrays"),
        (
            "seed=0",
            "from cdd_experiments.api import Output\n"
            "def run(_, cell): return Output([{}], {'same': [1], 'own': [cell['size']]})",
            "different arrays named 'own'",
        ),
    ],
)
def test_a_mistake_in_an_experiment_is_named(main, toy, argument, code, message):
    toy.write_text(f"{toy.read_text()}\n{code}\n")
    with pytest.raises(SystemExit, match=message):
        main("--config-dir=conf", "experiment=toy", argument)
