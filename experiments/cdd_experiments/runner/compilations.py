"""JAX's cache of compiled programs, kept small and repaired."""

import contextlib
import glob
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import pooch
from filelock import FileLock

_MOST_BYTES = 256 * 2**20
_UNREADABLE = re.compile(
    "Error reading persistent compilation cache entry for '(.*?)': (?!Timeout)"
)


@contextlib.contextmanager
def cached() -> Iterator[None]:
    """Turns the cache on, unless the user has, and replaces any entry that JAX cannot read."""
    if jax.config.values["jax_compilation_cache_dir"] is None:
        # Without a home folder that can be written, a run only starts more slowly.
        with contextlib.suppress(OSError):
            _use(Path(pooch.os_cache("cdd-jax")) / "compiled")
    show = warnings.showwarning

    def repair_or_show(message: Warning | str, *arguments: Any, **options: Any) -> None:
        found = _UNREADABLE.match(str(message))
        if not (found and _forget(found[1])):
            show(message, *arguments, **options)

    warnings.showwarning = repair_or_show
    try:
        yield
    finally:
        warnings.showwarning = show


def _use(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with _lock(folder):
        # With a size limit, JAX stores nothing new while any entry lacks its time of last use.
        # A kill can leave such an entry, and so does a cache that had no limit.
        for entry in folder.glob("*-cache"):
            if not _last_use(entry).exists():
                _last_use(entry).write_bytes(bytes(8))
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    if jax.config.values["jax_compilation_cache_max_size"] == -1:
        jax.config.update("jax_compilation_cache_max_size", _MOST_BYTES)


def _forget(program: str) -> bool:
    """Deletes a program's entries, since JAX never overwrites one; returns whether it could."""
    folder = Path(jax.config.values["jax_compilation_cache_dir"])
    # JAX's warning names the function, and not which of its shapes is damaged.
    entries = list(folder.glob(f"{glob.escape(program)}-*-cache"))
    if entries:
        with contextlib.suppress(OSError), _lock(folder):
            for entry in entries:
                entry.unlink(missing_ok=True)
                _last_use(entry).unlink(missing_ok=True)
            return True
    return False


def _last_use(entry: Path) -> Path:
    return entry.with_name(f"{entry.name.removesuffix('-cache')}-atime")


def _lock(folder: Path) -> FileLock:
    """Returns the lock that JAX itself takes."""
    return FileLock(folder / ".lockfile", timeout=10)
