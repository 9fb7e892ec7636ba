import dataclasses
import json
import math
import shutil
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest
from flax import nnx
from scipy import stats

from cdd_experiments.datasets import images, priors
from cdd_experiments.datasets.files import data_folder
from cdd_experiments.experiment import Cell, Stored, UsageError
from cdd_experiments.fig8 import load
from cdd_experiments.paper import fig8
from cdd_experiments.paper.fig8 import search as fig8_search
from cdd_experiments.paper.fig8.autoencoder import checkpoints, networks, scores, steps, training
from cdd_experiments.paper.fig8.autoencoder.settings import Adversary

TINY = [
    "experiment=fig8",
    "profile=quick",
    "experiment.methods=[adversarial]",
    "experiment.priors=[ring]",
    "experiment.training.hidden=4",
    "experiment.training.epochs=3",
]
OWN_UPDATE = Adversary(discriminator_rate=1e-3, momentum=0.5, encoder_rate=1e-3)


def changed(trainer, **settings):
    return dataclasses.replace(trainer, regulariser=trainer.regulariser.model_copy(update=settings))


@pytest.fixture
def trainer(configure):
    config = configure(*TINY)[0].experiment
    return steps.Trainer("adversarial", config.training, config.regulariser)


@pytest.fixture
def stored_model(tmp_path):
    """The model of `TINY`, as format 1 stored it after two epochs."""
    shutil.unpack_archive(Path(__file__).with_name("checkpoint_format_1.zip"), tmp_path / "model")
    return tmp_path / "model"


def test_the_networks_have_the_known_sizes():
    model = nnx.eval_shape(lambda: networks.Autoencoder(784, 1000, nnx.Rngs(0)))
    discriminator = nnx.eval_shape(lambda: networks.Perceptron(2, 1000, 1, nnx.Rngs(0)))
    assert networks.parameter_count(model) == 3_576_786
    assert networks.parameter_count(discriminator) == 1_005_001


def test_the_adversarial_updates_pull_opposite_ways_and_spare_the_decoder(trainer, key):
    state = changed(trainer, adversary=OWN_UPDATE).start(key, 64)
    pixels = images.load("digits")[0].pixels[:64]
    prior, codes = np.full((64, 2), 3.0, np.float32), state.model.encode(pixels)
    blind = jax.tree.map(np.zeros_like, state.discriminator)
    assert steps.discriminator_loss(blind, codes, prior) == pytest.approx(2 * math.log(2))
    assert steps.fooling_loss(blind, codes) == pytest.approx(math.log(2))

    update = jax.jit(steps.judge_then_fool, static_argnums=0)
    after, fooling = update(OWN_UPDATE, state, pixels, prior, 1.0)
    before, now = (steps.discriminator_loss(s.discriminator, codes, prior) for s in (state, after))
    assert now < before
    assert steps.fooling_loss(after.discriminator, after.model.encode(pixels)) < fooling
    np.testing.assert_array_equal(after.model.decode(prior), state.model.decode(prior))


def test_a_weighted_adversarial_loss_pulls_opposite_ways_too(trainer, key):
    heavy = Adversary(discriminator_rate=1e-3, momentum=0.5, weight=1e4)
    trainer, pixels = changed(trainer, adversary=heavy), images.load("digits")[0].pixels[:64]
    state, prior = trainer.start(key, 64), np.full((64, 2), 3.0, np.float32)
    after, (_, penalty) = trainer.step(trainer.start(key, 64), key, pixels, prior, 0.1)
    codes, moved = (s.model.encode(pixels) for s in (state, after))
    before, now = (steps.discriminator_loss(s.discriminator, codes, prior) for s in (state, after))
    assert now < before
    before, now = (steps.fooling_loss(state.discriminator, each) for each in (codes, moved))
    assert now < before
    np.testing.assert_allclose(penalty, 1e4 * before, rtol=1e-5)


def test_an_adversary_has_one_scheme(configure):
    both = [f"experiment.regulariser.adversary.{name}=1" for name in ("weight", "encoder_rate")]
    with pytest.raises(UsageError, match="give weight or encoder_rate"):
        configure(*TINY, *both)


def test_the_search_prefers_the_nearest_adversary_that_still_reconstructs(configure):
    config = configure("experiment=fig8_search")[0].experiment
    rows = pd.DataFrame(fig8_search.cells(config)).assign(error=30.0, distance=0.3)
    rows.loc[rows["weight"] == 10, ["error", "distance"]] = 34, 0.1
    rows.loc[rows["weight"] == 20, ["error", "distance"]] = 32, 0.2
    assert 'error: "Adversarial, weight 20,' in fig8_search.report(Stored(config, rows, {})).text


@pytest.mark.parametrize("prior", priors.TITLES)
def test_each_prior_is_standard_and_matches_its_density(prior):
    draws = priors.sample(prior, np.random.default_rng(1), 100_000)
    np.testing.assert_allclose(draws.T @ draws / len(draws), np.eye(2), atol=0.02)
    counts, edges, _ = np.histogram2d(*draws.T, bins=120, range=[[-6, 6]] * 2, density=True)
    centres = np.stack(np.meshgrid(*[edges[1:] - 0.05] * 2, indexing="ij"), axis=-1)
    assert np.abs(counts - priors.density(prior, centres)).sum() * 0.1**2 < 0.2


def test_sliced_w2_matches_the_closed_form_between_gaussians():
    draws = stats.zscore(np.random.default_rng(1).normal(size=(20_000, 2)))
    codes = np.array([[0.6, 0.8]]) + 1.5 * draws
    assert scores.sliced_w2(codes, "gaussian") == pytest.approx(math.sqrt(0.5 + 0.25), rel=0.02)


def test_the_classifier_counts_the_digits_that_it_is_shown():
    pixels, labels = images.load("digits")[0]
    view = scores.classifier_view("digits", pixels[labels < 2])
    assert (view["coverage"], view["rarest"]) == (pytest.approx(2, abs=0.05), 0)


def test_killed_training_resumes_to_the_same_model(cdd, monkeypatch):
    save, saved = checkpoints.save, []

    def save_until_killed(folder, state, history):
        saved.append(len(history))
        if saved == [1, 2]:
            (folder / "2.orbax-checkpoint-tmp").mkdir()
            raise KeyboardInterrupt
        save(folder, state, history)

    monkeypatch.setattr(checkpoints, "save", save_until_killed)
    with pytest.raises(KeyboardInterrupt):
        cdd(*TINY, "run_dir=killed")
    for name in "killed", "whole":
        cdd(*TINY, f"run_dir={name}")
    assert saved == [1, 2, 2, 3, 1, 2, 3]
    killed, whole = (pd.read_csv(f"{name}/rows.csv") for name in ("killed", "whole"))
    pd.testing.assert_frame_equal(
        *(t.drop(columns="step_seconds") for t in (killed, whole)), check_exact=True
    )
    codes = load("killed/checkpoints/adversarial-ring").encode(images.load("digits")[1].pixels)
    np.testing.assert_array_equal(codes, np.load("whole/arrays.npz")["adversarial ring codes"])


def test_a_loss_that_is_not_finite_stops_training(trainer):
    pixels = np.full((128, 64), np.inf, np.float32)
    with pytest.raises(UsageError, match="prior=ring is not finite at step 1;"):
        training.train(trainer, pixels, Cell({"prior": "ring"}, 0))


def test_an_update_that_diverges_last_is_caught_too(trainer):
    settings = trainer.training.model_copy(update={"epochs": 1, "learning_rate": 1e30})
    trainer = dataclasses.replace(trainer, method="plain", training=settings)
    with pytest.raises(UsageError, match="not finite at step 2;"):
        training.train(trainer, images.load("digits")[0].pixels[:64], Cell({"prior": "ring"}, 0))


@pytest.mark.parametrize("method", ["prior_loss", "logdet_correntropy"])
def test_a_step_descends_its_penalty(trainer, key, method):
    trainer = changed(trainer, prior_loss_weight=1e3, eq24_weight=1e3)
    trainer = dataclasses.replace(trainer, method=method)
    pixels, prior = images.load("digits")[0].pixels[:64], jax.random.normal(key, (64, 2))
    state, before = trainer.step(trainer.start(key, 64), key, pixels, prior, 0.1)
    _, after = trainer.step(state, key, pixels, prior, 0.1)
    assert 0 < after[1] < before[1]


def test_the_pace_holds_and_then_falls_to_zero(trainer):
    paces = [training.pace(trainer.training, done) for done in (0, 0.5, 0.75, 1)]
    assert paces == [1, 1, 0.5, 0]


def test_a_method_without_a_prior_is_refused(configure):
    with pytest.raises(UsageError, match="vn_correntropy has no prior"):
        configure("experiment=fig8", "experiment.priors=[ring]")


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:9000] + b"?" + b[9001:]]
)
def test_a_damaged_checkpoint_is_named(tmp_path, damage):
    model = networks.Autoencoder(64, 64, nnx.Rngs(0))
    checkpoints.save(tmp_path, steps.State(model, None, {"count": np.zeros(1)}), [[0, 0, 0]])
    np.testing.assert_array_equal(load(tmp_path).decode([[1, 2]]), model.decode([[1, 2]]))
    largest = max(tmp_path.glob("1/model/**/*"), key=lambda path: path.stat().st_size)
    largest.write_bytes(damage(largest.read_bytes()))
    with pytest.raises(UsageError, match="holds no whole checkpoint"):
        load(tmp_path)


def test_a_format_1_checkpoint_samples_and_resumes(stored_model, trainer):
    image = load(stored_model).decode([[1.0, -1.0]])
    assert float(image.sum()) == pytest.approx(29.2594, rel=1e-4)
    cell = Cell({"prior": "ring"}, 0, checkpoints=stored_model)
    trainer = changed(trainer, adversary=OWN_UPDATE)
    state, history = training.train(trainer, images.load("digits")[0].pixels, cell)
    assert (len(history), state.moments["encoder"].count) == (3, 63)


def test_other_folders_and_later_formats_are_refused(stored_model, tmp_path):
    with pytest.raises(UsageError, match="nothing holds no whole checkpoint"):
        load(tmp_path / "nothing")
    assert not (tmp_path / "nothing").exists()
    record = stored_model / "2/record/metadata"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 2}))
    with pytest.raises(UsageError, match="format version 2"):
        load(stored_model)


@pytest.mark.parametrize(
    ("own", "error", "verdicts"),
    [
        (0.05, 31, ["reproduced", "partly", "met", "met", "met"]),
        (0.5, 32, ["not reproduced", "partly", "missed", "missed", "missed"]),
    ],
)
def test_the_verdicts_follow_the_rows(configure, own, error, verdicts):
    config = configure("experiment=fig8", "experiment.priors=[gaussian,laplace]")[0].experiment
    references = [{"method": "reference", "prior": prior} for prior in ["none", *config.priors]]
    rows = pd.DataFrame(references + fig8.cells(config)[1:])
    rows[["accuracy", "confidence", "coverage", "rarest", "step_seconds"]] = 1.0
    rows["parameters"] = np.where(rows["method"] == "adversarial", 5, 4)
    changed = rows["method"].isin(fig8.running.PENALTIES)
    rows["error"] = np.where(changed, error, 30)
    for prior in config.priors:
        rows[f"to {prior}"] = np.where(changed & (rows["prior"] == prior), own, 0.2)
        rows[[f"{method} {prior}" for method in fig8.running.PENALTIES]] = 0.5
    claims = fig8.report(Stored(config, rows, {})).claims
    assert [claim.verdict for claim in claims] == verdicts


def test_mnist_loads_and_validation_holds_no_test_image():
    if not (data_folder() / "train-images-idx3-ubyte.gz").exists():
        pytest.skip("the data is not here")
    training_images, test = images.load("mnist")
    assert (training_images.pixels.shape, test.pixels.max()) == ((60_000, 784), 1)
    assert test.labels[:5].tolist() == [7, 2, 1, 0, 4]
    _, validation = images.load("mnist", validation=True)
    np.testing.assert_array_equal(validation.pixels, training_images.pixels[50_000:])
