defaults:
  - _self_
  - experiment: table1
  - profile: paper
  # The quick profile shrinks each experiment in profile/quick/; the paper profile changes nothing.
  - optional profile@experiment: ${profile}/${experiment}
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

name: ${hydra:runtime.choices.experiment}
seed: 0  # our choice
dtype: float32  # our choice; or float64

output_dir: outputs  # each run gets a folder in here
run_dir: null  # or name the run's folder yourself
redraw: null  # a stored run's or sweep's folder, or results: redraw it, and compute nothing
publish: false  # copy the run into results_dir, and rewrite the report there
results_dir: results

style: null  # a Matplotlib style's name or file, laid over ours
figure_width: null  # in inches, such as 3.4 for one column of a journal
formats: [pdf]  # of pdf, svg and tiff; a PNG is always written

parts: 1  # split the run's cells over this many jobs, which share run_dir
part: 0  # which of them this job is; sweep it with 'part=range(PARTS)'
merge: null  # a split run's or a sweep's folder: finish it, or name what it lacks
skip: null  # leave the cells with these labels for later, as in 'skip={method:kci}'

hydra:
  # The runner keeps the folders, so Hydra needs none of its own.
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}/sweeps/${now:%Y%m%d-%H%M%S-%f}
    subdir: .
  callbacks:
    sweep:
      _target_: cdd_experiments.runner.sweeps.planning.Planner
  help:
    template: |-
      Runs the experiments of Yu et al., IJCAI 2020.

        cdd experiment=fig2                    full size; the same command resumes a killed run
        cdd experiment=table1 profile=quick    small and offline
        cdd -m experiment=table1 seed=0,1,2    a sweep, with its own rows, figure and report
        cdd -m hydra/launcher=cores parts=4 'part=range(4)' run_dir=FOLDER    one run, in parallel
        cdd redraw=FOLDER                      figures and tables from a stored run or sweep
        cdd experiment=fig2 publish=true       also update results/

      Or tests whether a target changed between two tables of your own, given their other columns:

        cdd experiment=compare experiment.first=a.csv experiment.second=b.csv experiment.target=price

      Or runs an experiment or a method of your own:

        cdd --config-dir=FOLDER experiment=NAME
        cdd experiment=table1 +experiment.own_tests.NAME._target_=MODULE.FUNCTION

      experiment: ${choices:experiment}
      profile: ${choices:profile}

      Override any of these with key=value:

      $CONFIG
