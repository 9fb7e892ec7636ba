from cdd_experiments.experiment import Cell


def test_draws_depend_on_seed_cell_and_replicate():
    cells = [Cell({"p": p}, seed) for p in (3, 30) for seed in (0, 1)]
    draws = [cell.rng(index).random() for cell in cells for index in range(3)]
    assert len(set(draws)) == 12
    assert Cell({"p": 3, "method": "any"}, 0).without("method").rng().random() == draws[0]
