import dataclasses
import json
import math
import re
import shutil
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest
from flax import nnx
from scipy import stats

from cdd_experiments.datasets import images
from cdd_experiments.experiment import Cell, UsageError
from cdd_experiments.fig8 import load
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


def test_every_product_of_a_step_has_full_precision(trainer, key):
    state = jax.eval_shape(lambda: trainer.start(key, 64))
    program = steps.Trainer.step.lower(trainer, state, key, np.ones((8, 64)), np.ones((8, 2)), 1.0)
    products = re.findall(r"stablehlo.dot_general.*", program.as_text())
    assert {"HIGHEST" in line for line in products} == {True}


def test_the_adversarial_updates_pull_opposite_ways_and_spare_the_decoder(trainer, key):
    state = changed(trainer, adversary=OWN_UPDATE).start(key, 64)
    pixels = images.load("digits").training.pixels[:64]
    prior, codes = np.full((64, 2), 3.0, np.float32), state.model.encode(pixels)
    blind = jax.tree.map(np.zeros_like, state.discriminator)
    assert steps.discriminator_loss(blind, codes, prior) == pytest.approx(2 * math.log(2))
    assert steps.fooling_loss(blind, codes) == pytest.approx(math.log(2))

    update = jax.jit(steps.adversarial_updates, static_argnums=0)
    after, fooling = update(OWN_UPDATE, state, pixels, prior, 1.0)
    before, now = (steps.discriminator_loss(s.discriminator, codes, prior) for s in (state, after))
    assert now < before
    assert steps.fooling_loss(after.discriminator, after.model.encode(pixels)) < fooling
    np.testing.assert_array_equal(after.model.decode(prior), state.model.decode(prior))


def test_a_weighted_adversarial_loss_pulls_opposite_ways_too(trainer, key):
    heavy = Adversary(discriminator_rate=1e-3, momentum=0.5, weight=1e4)
    trainer, pixels = changed(trainer, adversary=heavy), images.load("digits").training.pixels[:64]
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


def test_sliced_w2_matches_the_closed_form_between_gaussians():
    draws = stats.zscore(np.random.default_rng(1).normal(size=(20_000, 2)))
    codes = np.array([[0.6, 0.8]]) + 1.5 * draws
    assert scores.sliced_w2(codes, "gaussian") == pytest.approx(math.sqrt(0.5 + 0.25), rel=0.02)


def test_centring_forgives_the_mean_and_nothing_else():
    draws = stats.zscore(np.random.default_rng(1).normal(size=(20_000, 2)))
    found = scores.of_codes(np.array([[0.6, -0.8]]) + 1.5 * draws, ["gaussian"])
    assert (found["centred to gaussian"], found["spread"]) == pytest.approx((0.5, 1.5), rel=0.03)


def test_the_classifier_counts_the_digits_that_it_is_shown():
    pixels, labels = images.load("digits").training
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
    codes = load("killed/checkpoints/adversarial-ring").encode(
        images.load("digits").held_out.pixels
    )
    np.testing.assert_array_equal(codes, np.load("whole/arrays.npz")["adversarial ring codes"])


def test_a_loss_that_is_not_finite_stops_training(trainer):
    pixels = np.full((128, 64), np.inf, np.float32)
    with pytest.raises(UsageError, match="prior=ring is not finite at step 1;"):
        training.train(trainer, pixels, Cell({"prior": "ring"}, 0))


def test_an_update_that_diverges_last_is_caught_too(trainer):
    settings = trainer.training.model_copy(update={"epochs": 1, "learning_rate": 1e30})
    trainer = dataclasses.replace(trainer, method="plain", training=settings)
    with pytest.raises(UsageError, match="not finite at step 2;"):
        training.train(
            trainer, images.load("digits").training.pixels[:64], Cell({"prior": "ring"}, 0)
        )


@pytest.mark.parametrize("method", ["prior_loss", "logdet_correntropy"])
def test_a_step_descends_its_penalty(trainer, key, method):
    trainer = changed(trainer, prior_loss_weight=1e3, eq24_weight=1e3)
    trainer = dataclasses.replace(trainer, method=method)
    pixels, prior = images.load("digits").training.pixels[:64], jax.random.normal(key, (64, 2))
    state, before = trainer.step(trainer.start(key, 64), key, pixels, prior, 0.1)
    _, after = trainer.step(state, key, pixels, prior, 0.1)
    assert 0 < after.penalty < before.penalty


def test_the_mean_error_weighs_the_divergence_by_the_number_of_pixels(trainer, key):
    # These are the settings of the test above, so that its compiled step is used again.
    heavy = changed(trainer, prior_loss_weight=1e3, eq24_weight=1e3)
    heavy = dataclasses.replace(heavy, method="logdet_correntropy")
    light = dataclasses.replace(changed(heavy, eq24_weight=1e3 / 64), reading="mean")
    pixels, prior = images.load("digits").training.pixels[:64], jax.random.normal(key, (64, 2))
    # After one step, Adam's first moment is a multiple of the gradient.
    mean, summed = (
        each.step(each.start(key, 64), key, pixels, prior, 1.0)[0].moments["model"].mu
        for each in (light, heavy)
    )
    for a, b in zip(jax.tree.leaves(mean), jax.tree.leaves(summed), strict=True):
        np.testing.assert_allclose(64 * a, b, atol=1e-4 * np.abs(b).max())


def test_replicates_differ_and_readings_share_their_draws(trainer):
    pixels = images.load("digits").training.pixels[:64]
    first, other_reading, second = (
        training.train(trainer, pixels, Cell({"prior": "ring", **labels}, 0))[1][0].error
        for labels in ({}, {"reading": "mean"}, {"replicate": 1})
    )
    assert first == other_reading != second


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
    state, history = training.train(trainer, images.load("digits").training.pixels, cell)
    assert (len(history), state.moments["encoder"].count) == (3, 63)


def test_other_folders_and_later_formats_are_refused(stored_model, tmp_path):
    with pytest.raises(UsageError, match="nothing holds no whole checkpoint"):
        load(tmp_path / "nothing")
    assert not (tmp_path / "nothing").exists()
    record = stored_model / "2/record/metadata"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 2}))
    with pytest.raises(UsageError, match="format version 2"):
        load(stored_model)
