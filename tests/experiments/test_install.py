import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# These shorten the manual's commands. Each entry of the user's still runs.
SHORTER = {
    "table1": "methods=[residuals] readings=[literal] runs=1",
    "relatedness": "methods=[line_gap] rows=20 repeats=2 nulls.runs=2 nulls.laws=[class]",
    "calibration": "laws=[class] null_inputs=[shifted] changes=[offset] change_inputs=[shifted] "
    "cases=null permutations=3",
    "sizes": "rows=[100] runs=2",
}
# One process runs them all, which saves its imports.
IN_TURN = """
import json, sys
from cdd_experiments import cli
from cdd_experiments.reporting.presentation import STYLE
STYLE["savefig.dpi"] = 30
for sys.argv in json.loads(sys.argv[1]):
    cli.main()
"""


@pytest.mark.slow
def test_an_install_runs_the_manuals_own_methods_and_experiment(tmp_path):
    """The files pass through git, a source archive and a wheel, any of which could drop one."""

    environment = dict(os.environ)

    def run(*arguments):
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run(arguments, check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    project, clone = tmp_path / "project", tmp_path / "clone"
    for name in "cdd_jax", "experiments", "conf":
        shutil.copytree(ROOT / name, project / name)
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / name, project)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]:
        run("git", "-C", project, *step)
    run("git", "clone", project, clone)
    run(sys.executable, "-m", "build", "--no-isolation", clone)
    (wheel,) = clone.glob("dist/*.whl")

    # The dependencies are borrowed, so nothing is downloaded. A path in a .pth file does not
    # bring the editable install of this project with it.
    venv.create(tmp_path / "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(
        "\n".join(p for p in sys.path if p.endswith("-packages"))
    )
    python = tmp_path / "env/bin/python"
    run(python, "-m", "pip", "install", "--no-index", "--no-deps", "--ignore-installed", wheel)
    shutil.rmtree(project)
    shutil.rmtree(clone)

    located = run(python, "-c", "import cdd_experiments.conf as c; print(c.__file__)")
    assert Path(located.strip()).is_relative_to(packages)

    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"as\s`([\w/.]+)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    environment |= dict(re.findall(r"^export (\w+)=(.*)", page, re.MULTILINE))
    commands = [
        [*shlex.split(line), *(f"experiment.{setting}" for setting in SHORTER[name].split())]
        for line, name in re.findall(r"^(cdd .*experiment=(\w+).*)", page, re.MULTILINE)
    ]
    run(python, "-c", IN_TURN, json.dumps(commands))
    for name, words in [
        ("table1", "residuals"),
        ("relatedness", "line gap"),
        ("calibration", "line gap"),
        ("sizes", "The highest power is 1.00."),
    ]:
        pages = min(tmp_path.glob(f"outputs/{name}/*")).glob("*.md")
        assert words in "".join(path.read_text(encoding="utf-8") for path in pages)
    assert len(list(tmp_path.glob("outputs/sweeps/*/sweep-*.png"))) == 2
    assert ", sizes, " in run(tmp_path / "env/bin/cdd", "--config-dir=conf", "--help")
