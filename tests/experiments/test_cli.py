import time

import pytest

from cdd_experiments.runner.registry import EXPERIMENTS

pytestmark = pytest.mark.usefixtures("blank_figure")
SMALL = ["profile=quick", "experiment.readings=[literal]"]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("experiment.runz=1", "no key experiment.runz; did you mean runs?"),
        ("experiment=table9", "there is no experiment 'table9'; choose from adaptation"),
        ("experiment=null", "experiment and profile take a name"),
        ("experiment.level=2", "experiment.level is 2"),
        ("seed=1,2", "add -m"),
        ("experiment.own_tests.mine._target_=f", "put + before the argument"),
    ],
)
def test_a_mistake_gets_one_line(main, argument, message, tmp_path, capsys):
    with pytest.raises(SystemExit) as stopped:
        main(argument)
    # Python prints such a message to the standard error, and exits with status 1.
    (line,) = stopped.value.code.splitlines()
    assert message in line
    assert capsys.readouterr().err == ""
    assert not (tmp_path / "outputs").exists()


def test_the_help_lists_every_experiment_and_the_users(main, capsys, toy):
    with pytest.raises(SystemExit):
        main("--help", "--config-dir=conf")
    assert f"experiment: {', '.join(sorted([*EXPERIMENTS, 'toy']))}\n" in capsys.readouterr().out


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_numbers(command, main, tmp_path):
    arguments = [*SMALL, "experiment.methods=[conditional_kl]", "experiment.runs=15"]
    process = command(*arguments)
    while len(list(tmp_path.glob("outputs/*/*/cells/[!.]*"))) < 2:
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.communicate()
    assert "Resuming" in main(*arguments)
    main(*arguments, "run_dir=whole")
    (resumed,) = tmp_path.glob("outputs/table1/*/rows.csv")
    assert resumed.read_bytes() == (tmp_path / "whole/rows.csv").read_bytes()


@pytest.mark.slow
def test_each_job_of_a_sweep_over_dtypes_equals_the_job_alone(command, main, tmp_path):
    arguments = [*SMALL, "experiment.methods=[logdet_correntropy]", "experiment.runs=2"]
    process = command("-m", "dtype=float64,float32", *arguments)
    _, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    swept = [path.read_bytes() for path in sorted(tmp_path.glob("outputs/table1/*/rows.csv"))]
    assert swept[0] != swept[1]
    assert main("-m", "dtype=float64,float32", *arguments).count("finished already") == 2
    for dtype, rows in zip(["float64", "float32"], swept, strict=True):
        main(*arguments, f"dtype={dtype}", f"run_dir={dtype}")
        assert (tmp_path / dtype / "rows.csv").read_bytes() == rows
