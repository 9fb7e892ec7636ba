import shutil
import site
import subprocess
import sys
import time
import venv
from pathlib import Path

import pytest

from cdd_experiments.runner.registry import EXPERIMENTS

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
SMALL = ["profile=quick", "experiment.readings=[literal]", "experiment.runs=2"]


def finish(process):
    output, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    return output


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("experiment.runz=1", "no key experiment.runz; did you mean runs?"),
        ("experiment=table9", "there is no experiment 'table9'; choose from alarms"),
        ("experiment=null", "experiment and profile take a name"),
        ("experiment.level=2", "experiment.level is 2"),
        ("seed=1,2", "add -m"),
    ],
)
def test_a_mistake_gets_one_line(command, argument, message, tmp_path):
    process = command(argument)
    _, errors = process.communicate(timeout=100)
    assert process.returncode == 1
    assert len(errors.splitlines()) == 1
    assert message in errors
    assert not (tmp_path / "outputs").exists()


def test_a_killed_run_resumes_to_the_same_numbers(command, cdd, tmp_path):
    arguments = [*SMALL[:2], "experiment.methods=[conditional_kl]", "experiment.runs=30"]
    process = command(*arguments)
    while len(list(tmp_path.glob("outputs/*/*/cells/[!.]*"))) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.communicate()
    assert "Resuming" in finish(command(*arguments))
    cdd(*arguments, "run_dir=whole")
    (resumed,) = tmp_path.glob("outputs/table1/*/rows.csv")
    assert resumed.read_bytes() == (tmp_path / "whole/rows.csv").read_bytes()


def test_each_job_of_a_sweep_over_dtypes_equals_the_job_alone(command, cdd, tmp_path):
    arguments = [*SMALL, "experiment.methods=[logdet_correntropy]"]
    finish(command("-m", "dtype=float64,float32", *arguments))
    swept = [path.read_bytes() for path in sorted(tmp_path.glob("outputs/table1/*/rows.csv"))]
    assert swept[0] != swept[1]
    again = finish(command("-m", "dtype=float64,float32", *arguments))
    assert again.count("finished already") == 2
    for dtype, rows in zip(["float64", "float32"], swept, strict=True):
        cdd(*arguments, f"dtype={dtype}", f"run_dir={dtype}")
        assert (tmp_path / dtype / "rows.csv").read_bytes() == rows


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_from_any_folder(source, tmp_path):
    def run(*arguments):
        done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    project = tmp_path / "project"
    project.mkdir()
    for name in "cdd_jax", "experiments", "conf":
        shutil.copytree(ROOT / name, project / name)
    for name in "pyproject.toml", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / name, project)
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", project)
        (target,) = project.glob("dist/*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in ["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]:
            run("git", "-C", project, *step)
        target = f"git+{project.as_uri()}"

    # The dependencies are borrowed, so nothing is downloaded. A path in a .pth file does not
    # bring the editable install of this project with it.
    venv.create(tmp_path / "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = tmp_path / "env/bin/python"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", "install", *offline, target)
    shutil.rmtree(project)

    located = run(python, "-c", "import cdd_experiments.conf as c; print(c.__file__)")
    assert Path(located.strip()).is_relative_to(packages)
    cdd = tmp_path / "env/bin/cdd"
    assert "Report: " in run(cdd, *SMALL, "experiment.methods=[conditional_kl]")
    assert f"experiment: {', '.join(EXPERIMENTS)}\n" in run(cdd, "--help")
