# A sweep's jobs at once on this machine. Each needs up to about 3 GB.
defaults:
  - joblib

n_jobs: -1  # one for each core
batch_size: 1  # jobs are long and uneven, so none waits behind another
pre_dispatch: all
