# A sweep's jobs as one Slurm array. The current folder must be visible from every node.
defaults:
  - submitit_slurm

name: cdd
cpus_per_task: 2
mem_gb: 6
timeout_min: 180
max_num_timeout: 3  # a job that runs out of time is queued again, and resumes
