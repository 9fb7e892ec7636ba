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
redraw: null  # a stored run's folder, or results: redraw it, and compute nothing
publish: false  # copy the run into results_dir, and rewrite the report there
results_dir: results

style: null  # a Matplotlib style's name or file, laid over ours
figure_width: null  # in inches, such as 3.4 for one column of a journal
formats: [pdf]  # of pdf, svg and tiff; a PNG is always written

parts: 1  # split the run's cells over this many jobs, which share run_dir
part: 0  # which of them this job is; sweep it with 'part=range(PARTS)'
merge: null  # a split run's folder: finish it, or name the cells that it lacks
skip: null  # leave the cells with these labels for later, as in 'skip={method:kci}'

hydra:
  # The runner keeps the folders, so Hydra needs none of its own.
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}/sweeps/${now:%Y%m%d-%H%M%S}
    subdir: .
  help:
    template: |-
      Runs the experiments of Yu et al., IJCAI 2020.

        cdd experiment=fig2                    full size; the same command resumes a killed run
        cdd experiment=table1 profile=quick    small and offline
        cdd -m experiment=table1 seed=0,1,2    a sweep
        cdd -m hydra/launcher=cores parts=4 'part=range(4)' run_dir=FOLDER    one run, in parallel
        cdd redraw=FOLDER                      figures and tables from a stored run
        cdd experiment=fig2 publish=true       also update results/

      Or tests whether a target changed between two tables of your own, given their other columns:

        cdd experiment=compare experiment.first=a.csv experiment.second=b.csv experiment.target=price

      experiment: table1, table1_search, table2, fig1, fig2, fig3, fig4, fig5, fig6, selector_search, fig7, fig8, fig8_search, calibration, many_rows, groups, ksample, effect, relatedness, adaptation, alarms, monitoring, benchmark, compare
      profile: paper, quick

      Override any of these with key=value:

      $CONFIG
