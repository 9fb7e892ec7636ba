import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_an_install_runs_from_any_folder(tmp_path):
    """The files pass through git, a source archive and a wheel, any of which could drop one."""

    def run(*arguments):
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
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
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = tmp_path / "env/bin/python"
    run(python, "-m", "pip", "install", "--no-index", "--no-deps", "--ignore-installed", wheel)
    shutil.rmtree(project)
    shutil.rmtree(clone)

    located = run(python, "-c", "import cdd_experiments.conf as c; print(c.__file__)")
    assert Path(located.strip()).is_relative_to(packages)
    small = ["experiment.readings=[literal]", "experiment.methods=[conditional_kl]"]
    assert "Report: " in run(tmp_path / "env/bin/cdd", "profile=quick", *small)
