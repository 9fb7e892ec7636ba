import os
import subprocess
import sys

import pytest

# The second call finds its program cut short, and the third should find it whole again.
SCRIPT = """
import pathlib, jax, pooch
from cdd_experiments.runner import compilations

folder = pathlib.Path(pooch.os_cache("cdd-jax"), "compiled")
folder.mkdir(parents=True)
with (folder / "old-cache").open("wb") as without_a_time_of_use:
    without_a_time_of_use.truncate(2**30)
hits = []
jax.monitoring.register_event_listener(lambda event: hits.append(event.endswith("cache_hits")))
with compilations.cached():
    for call in range(3):
        jax.clear_caches()
        jax.jit(lambda x: x + 1)(1.0)
        (entry,) = folder.glob("*-cache")
        if call == 0:
            entry.write_bytes(entry.read_bytes()[:100])
print(sum(hits), entry.name[:3])
"""


@pytest.mark.slow
def test_the_cache_heals_and_sheds_old_entries(tmp_path):
    usual = {name: value for name, value in os.environ.items() if not name.startswith("JAX_")}
    home = {"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        env=usual | home,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout == "1 jit\n", done.stderr
    assert "compilation cache" not in done.stderr
