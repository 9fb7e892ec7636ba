# A sweep's jobs as one Slurm array. The current folder must be visible from every node.
defaults:
  - submitit_slurm

name: cdd
cpus_per_task: 2
mem_gb: 6
gpus_per_node: null  # 1 asks for a GPU for each job, which needs the cuda extra
gres: null  # or ask for it as a generic resource, such as gpu:a100:1
timeout_min: 180
max_num_timeout: 3  # a job that runs out of time is queued again, and resumes
