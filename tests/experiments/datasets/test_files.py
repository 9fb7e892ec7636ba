import functools
import hashlib
import http.server
import socket
import threading

import pytest

from cdd_experiments.datasets.files import RemoteFile, fetch
from cdd_experiments.experiment import UsageError

CONTENTS = b"1,2,3\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CDD_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: None)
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


@pytest.mark.parametrize(("of_folder", "of_file"), [(0o755, 0o644), (0o700, 0o600)])
def test_a_download_is_retried_and_is_as_readable_as_its_folder(
    folder, server, tmp_path, monkeypatch, of_folder, of_file
):
    folder.mkdir()
    folder.chmod(of_folder)
    # The file appears on the server during the wait after the first attempt.
    monkeypatch.setattr("time.sleep", lambda _: (tmp_path / "late").write_bytes(CONTENTS))
    assert fetch(remote(f"{server}/late")).stat().st_mode & 0o777 == of_file


def test_a_corrupt_copy_is_refused_and_left_alone(folder, server):
    folder.mkdir()
    (folder / "table.csv").write_bytes(b"edited")
    with pytest.raises(UsageError, match=r"table\.csv is corrupt"):
        fetch(remote(f"{server}/good"))
    assert (folder / "table.csv").read_bytes() == b"edited"
