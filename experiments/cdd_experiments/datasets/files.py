"""Where the data files come from, and where they are kept."""

import dataclasses
import os
from pathlib import Path

import pooch

from cdd_experiments.experiment import UsageError

_TIMEOUT_SECONDS = 10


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
        # pooch would overwrite a file whose hash is wrong, and the folder may be the user's own.
        if pooch.file_hash(str(path)) != file.sha256:
            raise UsageError(f"{file.name} is corrupt: its SHA-256 is not {file.sha256}. {remedy}")
        return path
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        pooch.retrieve(file.url, file.sha256, file.name, path.parent, downloader=downloader)
    except ValueError:
        raise UsageError(f"the download of {file.name} was corrupt. {remedy}") from None
    except OSError as error:
        raise UsageError(f"cannot fetch {file.name} ({type(error).__name__}). {remedy}") from None
    return path
