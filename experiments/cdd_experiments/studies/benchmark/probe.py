"""Times the calls that arrive on standard input, in a process that has done nothing else.

`fresh.py` runs this file as a script. It imports nothing of ours, so the process holds only the
modules that unpickling a call brings in.
"""

import contextlib
import importlib
import json
import pickle
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

COMPILED = "/jax/core/compile/backend_compile_duration"


def host_bytes(field: Literal["VmRSS", "VmHWM"]) -> int:
    """Returns this process's resident memory (VmRSS) or its peak (VmHWM); off Linux, the peak."""
    if sys.platform == "linux":
        # There `getrusage` would count the peak of the process that started this one.
        status = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])
    import resource  # Windows lacks it, and only the benchmark needs it.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _calls() -> Iterator[Callable[[], Any]]:
    """Yields one call at a time, so that the data of the others take no memory."""
    with contextlib.suppress(EOFError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def _main(modules: list[str]) -> None:
    for module in modules:
        importlib.import_module(module)
    events: list[str] = []
    if jax := sys.modules.get("jax"):
        jax.monitoring.register_event_duration_secs_listener(
            lambda event, *_, **__: events.append(event)
        )
    rows = []
    for call in _calls():
        events.clear()
        start = time.perf_counter()
        result = call()
        if jax:
            jax.block_until_ready(result)
        rows.append(
            {
                "seconds": time.perf_counter() - start,
                "compilations": events.count(COMPILED),
                "resident_bytes": host_bytes("VmRSS"),
            }
        )
    print(json.dumps(rows))


if __name__ == "__main__":
    _main(sys.argv[1:])
