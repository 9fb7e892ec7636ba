name: benchmark
profile: paper
seed: 0
dtype: float32
experiment:
  rows: 500
  permutations: 500
  dimensions:
  - 3
  - 30
  scaling_dimension: 30
  scaling_rows:
  - 500
  - 5000
  - 50000
  - 500000
  scaling_permutations:
  - 1000
  - 10000
  - 100000
  repeats: 15
  scaling_repeats: 3
  peers:
  - rcot
  - rcit
  - kci
  - gcm
  variants:
  - vn_correntropy
  - logdet_correntropy
  - vn_covariance
  - logdet_covariance
  pywhy:
    python: .venv-pywhy/bin/python
    permutations: 3
  null_runs:
    vn_correntropy: 200
    conditional_test: 200
    rcot: 200
    rcit: 200
    kci: 100
    gcm: 100
  accuracy_draws: 3
  scaling_variants:
  - vn_correntropy
  - vn_covariance
  scaling_columns:
  - 3
  - 10
  - 30
  - 100
  - 300
  conditional_rows:
  - 500
  - 5000
  - 25000
  - 100000
  direct_rows:
  - 500
  - 1000
  - 2000
  tasks:
  - 100
  - 1000
  task_dimension: 10
  task_rows:
  - 5
  - 2000
  windows:
  - window: 100
    stride: 10
    permutations: 999
    false_alarm_interval: 200.0
  - window: 100
    stride: 10
    permutations: 499
    false_alarm_interval: 5000.0
  stream_dimension: 16
  stream_rows: 2000
  streams: 3
  streaming_columns:
  - 4
  - 16
  streaming_rows: 8000
  selections:
  - - orl
    - 200
  wide_selections:
  - k: 20
    p: 20000
    rows: 1000
  autoencoder:
    training:
      data: mnist
      hidden: 1000
      batch: 256
      epochs: 8
      learning_rate: 0.001
      annealed_share: 0.5
    regulariser:
      eq24_weight: 1.0
      eq24_width: 10.0
      prior_loss_weight: 1.0
      prior_loss_draws: 4
      adversary:
        discriminator_rate: 0.01
        momentum: 0.0
        weight: 10.0
        encoder_rate: null
    pixels: 784
    steps: 60
  subjects:
  - conditional_test
  - permutation_test
  - marginal_test
  - conditional_divergence
  - marginal_divergence
  - select_features
  first_calls:
    rows: 500
    columns: 5
    inputs:
    - numpy
    - pandas
    - jax
    processes: 5
  shapes:
    tables: 200
    rows:
    - 100
    - 1000
    columns:
    - 1
    - 30
  command:
    rows: 5000
    columns: 10
    repeats: 3
  large:
  - rows: 100000
    columns: 30
    functions:
    - conditional_test
    turns: 3
  - rows: 500000
    columns: 30
    functions:
    - permutation_test
    - binned_permutation_test
    turns: 3
  - rows: 500000
    columns: 10
    functions:
    - conditional_test
    - conditional_effect
    turns: 3
  - rows: 5000000
    columns: 10
    functions:
    - conditional_test
    - conditional_effect
    turns: 1
  loops:
    functions:
    - permutation_test
    - binned_permutation_test
    - marginal_test
    - conditional_test
    - conditional_effect
    rows:
    - 500
    - 5000
    - 50000
    - 500000
    columns: 10
    gigabytes: 60
  bins: 128
