"""Times pywhy-stats' Bregman test, which needs an older Python and NumPy than we run on.

The other environment's Python runs this same file, so it imports nothing of ours.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ADVICE = (
    "pywhy-stats needs its own environment: python3.10 -m venv .venv-pywhy && "
    ".venv-pywhy/bin/pip install pywhy-stats==0.1."
)


def seconds(python: Path, permutations: int, *samples: np.ndarray) -> float:
    """Returns the time of one test on (x1, y1, x2, y2), without that of starting Python."""
    x1, y1, x2, y2 = samples
    second = np.arange(len(x1) + len(x2)) >= len(x1)
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "samples.npz")
        np.savez(data, x=np.vstack([x1, x2]), y=np.concatenate([y1, y2]), group=second.astype(int))
        command = [str(python), "-I", __file__, str(data), str(permutations)]
        return float(subprocess.check_output(command, text=True).split()[-1])


def _seconds_here(path: str, permutations: int) -> float:
    from pywhy_stats import bregman

    with np.load(path) as data:
        x, y, group = data["x"], data["y"], data["group"]
    start = time.perf_counter()
    bregman.condind(x, y[:, None], group, null_sample_size=permutations, n_jobs=1, random_seed=0)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(_seconds_here(sys.argv[1], int(sys.argv[2])))
