"""The downloaded data sets. Each test skips unless its file is in the data folder."""

import numpy as np
import pytest

from cdd_experiments.datasets import classification, images, landmine, patients, streams
from cdd_experiments.datasets.files import data_folder
from cdd_experiments.datasets.streams import Stream


def test_the_landmine_data_is_whole():
    if not (data_folder() / landmine.FILE.name).exists():
        pytest.skip("the data is not here")
    tasks, foliated = landmine.load()
    labels = np.concatenate([y for _, y in tasks])
    assert (len(tasks), foliated.sum(), len(labels), labels.sum()) == (29, 15, 14_820, 904)
    assert {x.shape[1] for x, _ in tasks} == {9}


def test_the_parkinsons_data_loads_without_the_total_score():
    if not (data_folder() / patients.FILE.name).exists():
        pytest.skip("the data is not here")
    tasks = patients.load(time=False).tasks
    x, y = map(np.concatenate, zip(*tasks, strict=True))
    assert (len(tasks), x.shape) == (42, (5875, 18))
    assert np.abs(np.corrcoef(y, x.T)[0, 1:]).max() < 0.5
    assert patients.load(time=True).tasks[0][0].shape[1] == 19


@pytest.mark.parametrize(
    ("name", "file", "shape", "classes"),
    [
        ("waveform", classification.WAVEFORM, (5000, 40), 3),
        ("orl", classification.ORL, (400, 1024), 40),
    ],
)
def test_the_classification_data_loads(name, file, shape, classes):
    if not (data_folder() / file.name).exists():
        pytest.skip("the data is not here")
    x, y = classification.LOADERS[name]()
    assert (x.shape, len(set(y))) == (shape, classes)


@pytest.mark.parametrize(("name", "shape"), [("digits08", (1499, 16)), ("insects", (5325, 49))])
def test_the_real_streams_load(name, shape):
    if not (data_folder() / streams.FILES[name].name).exists():
        pytest.skip("the data is not here")
    stream = Stream.real(name)
    assert stream.x.shape == shape
    assert np.isfinite(stream.x).all()


def test_mnist_loads_and_validation_holds_no_test_image():
    if not (data_folder() / "train-images-idx3-ubyte.gz").exists():
        pytest.skip("the data is not here")
    training_images, test = images.load("mnist")
    assert (training_images.pixels.shape, test.pixels.max()) == ((60_000, 784), 1)
    assert test.labels[:5].tolist() == [7, 2, 1, 0, 4]
    _, validation = images.load("mnist", validation=True)
    np.testing.assert_array_equal(validation.pixels, training_images.pixels[50_000:])
