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
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

COMPILED = "/jax/core/compile/backend_compile_duration"
# A process is idle once it uses under a tenth of a core for one pause. Some never are.
_PAUSE_SECONDS = 0.02
_IDLE_SHARE = 0.1
_MOST_PAUSES = 250


def host_bytes(field: Literal["VmRSS", "VmHWM"]) -> int:
    """Returns this process's resident memory (VmRSS) or its peak (VmHWM); off Linux, the peak."""
    if sys.platform == "linux":
        # There `getrusage` would count the peak of the process that started this one.
        status = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])
    import resource  # Windows lacks it, and only the benchmark needs it.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def wait_until_idle() -> None:
    """Waits for the work that a call leaves behind, which would slow whatever is timed next.

    XLA returns a program's scratch memory to the system after its result is ready, at about 0.1 s
    for each GB. The threads of BLAS and OpenMP also spin for a while before they sleep.
    """
    for _ in range(_MOST_PAUSES):
        before = time.process_time()
        time.sleep(_PAUSE_SECONDS)
        if time.process_time() - before < _IDLE_SHARE * _PAUSE_SECONDS:
            return


def _measured(call: Callable[[], Any], events: list[str]) -> dict[str, float]:
    events.clear()
    loaded, start = host_bytes("VmRSS"), time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):
        result = call()
    if jax := sys.modules.get("jax"):
        jax.block_until_ready(result)
    seconds = time.perf_counter() - start
    wait_until_idle()
    return {
        "seconds": seconds,
        "compilations": events.count(COMPILED),
        "loaded_bytes": loaded,
        "resident_bytes": host_bytes("VmRSS"),
        "peak_bytes": host_bytes("VmHWM"),
    }


def _main(modules: list[str]) -> None:
    """Prints a line once the modules are imported, and then one for each call."""
    with contextlib.redirect_stdout(sys.stderr):
        for module in modules:
            importlib.import_module(module)
    events: list[str] = []
    if jax := sys.modules.get("jax"):
        jax.monitoring.register_event_duration_secs_listener(
            lambda event, *_, **__: events.append(event)
        )
    print("ready", flush=True)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        print(json.dumps(_measured(pickle.load(sys.stdin.buffer), events)), flush=True)


if __name__ == "__main__":
    _main(sys.argv[1:])
