"""Where the data files come from, and where they are kept."""

import dataclasses
import os
from pathlib import Path

import pooch

from cdd_experiments.experiment import UsageError

_TIMEOUT_SECONDS = 10
_RETRIES = 2


@dataclasses.dataclass(frozen=True)
class RemoteFile:
    name: str
    sha256: str
    url: str


def data_folder() -> Path:
    return Path(os.environ.get("CDD_DATA_DIR") or pooch.os_cache("cdd-jax") / "data").expanduser()


def fetch(file: RemoteFile) -> Path:
    """Returns the path of a verified copy, downloading it only if there is none."""
    path = data_folder() / file.name
    remedy = f"Download {file.url} and save it as {path}, or set CDD_DATA_DIR to its folder."
    if path.exists():
        if not os.access(path, os.R_OK):
            raise UsageError(f"{path} cannot be read; ask its owner to run chmod a+r on it.")
        # pooch would overwrite a file whose hash is wrong, and the folder may be the user's own.
        if pooch.file_hash(str(path)) != file.sha256:
            raise UsageError(f"{file.name} is corrupt: its SHA-256 is not {file.sha256}. {remedy}")
        return path
    store = pooch.create(
        path.parent,
        base_url="",
        registry={file.name: file.sha256},
        urls={file.name: file.url},
        retry_if_failed=_RETRIES,
    )
    try:
        store.fetch(file.name, downloader=_download)
    except ValueError:
        raise UsageError(f"the download of {file.name} was corrupt. {remedy}") from None
    except OSError as error:
        raise UsageError(f"cannot fetch {file.name} ({type(error).__name__}). {remedy}") from None
    return path


def _download(url: str, temporary: str, store: pooch.Pooch) -> None:
    pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, temporary, store)
    # A temporary file is private, but whoever can read the folder should be able to use the data.
    Path(temporary).chmod(0o600 | Path(temporary).parent.stat().st_mode & 0o044)
