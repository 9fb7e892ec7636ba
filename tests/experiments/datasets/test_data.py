import functools
import hashlib
import http.server
import socket
import threading

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from cdd_experiments.datasets import landmine, power_models
from cdd_experiments.datasets.files import RemoteFile, data_folder, fetch
from cdd_experiments.experiment import Cell, UsageError
from cdd_experiments.paper import fig2

CONTENTS = b"1,2,3\n"
needs_landmine = pytest.mark.skipif(
    not (data_folder() / landmine.FILE.name).exists(), reason="no landmine data in CDD_DATA_DIR"
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CDD_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "data"


@pytest.fixture
def server(tmp_path):
    (tmp_path / "good").write_bytes(CONTENTS)
    (tmp_path / "bad").write_bytes(b"<html>")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def offline():
    """An address of ours that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{closed.getsockname()[1]}"


def remote(url):
    return RemoteFile("table.csv", hashlib.sha256(CONTENTS).hexdigest(), url)


def test_a_file_is_downloaded_once_and_then_read_in_place(folder, server, offline):
    assert fetch(remote(f"{server}/good")).read_bytes() == CONTENTS
    folder.chmod(0o555)
    untouched = folder.stat().st_mtime_ns
    assert fetch(remote(offline)) == folder / "table.csv"
    assert folder.stat().st_mtime_ns == untouched


@pytest.mark.parametrize("problem", ["offline", "bad", "absent"])
def test_a_failed_download_names_the_file_address_and_place(folder, server, offline, problem):
    url = offline if problem == "offline" else f"{server}/{problem}"
    with pytest.raises(UsageError) as raised:
        fetch(remote(url))
    assert f"Download {url} and save it as {folder / 'table.csv'}" in str(raised.value)
    assert list(folder.iterdir()) == []


def test_a_corrupt_copy_is_refused_and_left_alone(folder, server):
    folder.mkdir()
    (folder / "table.csv").write_bytes(b"edited")
    with pytest.raises(UsageError, match=r"table\.csv is corrupt"):
        fetch(remote(f"{server}/good"))
    assert (folder / "table.csv").read_bytes() == b"edited"


@pytest.mark.parametrize("model", power_models.MODELS)
def test_the_models_have_the_papers_noise(model):
    x, y = power_models.sample(np.random.default_rng(0), model, 5000, 3)
    signal = x if model in ("a", "b") else np.log(x**2) / 2
    law = "norm" if model in ("a", "c") else "logistic"
    assert stats.kstest(y - 1 - signal.sum(axis=1), law).pvalue > 0.01


@needs_landmine
def test_the_landmine_data_is_whole():
    tasks, foliated = landmine.load()
    labels = np.concatenate([y for _, y in tasks])
    assert (len(tasks), foliated.sum(), len(labels), labels.sum()) == (29, 15, 14_820, 904)
    assert {x.shape[1] for x, _ in tasks} == {9}


@needs_landmine
def test_fig_2_has_the_scale_and_auc_of_an_independent_prototype(configure):
    job, _ = configure("experiment=fig2")
    rows = fig2.run(job.experiment, Cell({"scaling": "raw", "method": "vn_correntropy"}, 0)).rows
    values = [row["dissimilarity"] for row in rows]
    assert max(values) == pytest.approx(9.85e-4, rel=2e-3)
    different = [not row["same_ground"] for row in rows]
    assert roc_auc_score(different, values) == pytest.approx(0.979, abs=1e-3)
