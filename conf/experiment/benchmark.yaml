defaults:
  - /data@autoencoder: autoencoder
  - _self_

rows: 500  # paper (Table 1): in each sample
permutations: 500  # paper (Table 1)
dimensions: [3, 30]  # paper (Table 1)
repeats: 15  # our choice
peers: [rcot, rcit, kci, gcm]  # our choice; all but gcm are left out if causal-learn is missing
variants: [vn_correntropy, logdet_correntropy, vn_covariance, logdet_covariance]  # paper
pywhy: {python: .venv-pywhy/bin/python, permutations: 3}  # our choice; left out if that is missing
null_runs:  # our choice
  {vn_correntropy: 200, conditional_test: 200, rcot: 200, rcit: 200, kci: 100, gcm: 100}
accuracy_draws: 3  # our choice

# The functions whose direct calls are timed: first, on many shapes, and beside jax.jit.
subjects:
  - conditional_test
  - permutation_test
  - marginal_test
  - conditional_divergence
  - marginal_divergence
  - select_features
first_calls: {rows: 500, columns: 5, inputs: [numpy, pandas, jax], processes: 5}  # our choice
shapes: {tables: 200, rows: [100, 1000], columns: [1, 30]}  # our choice: rows in each sample
command: {rows: 5000, columns: 10, repeats: 3}  # our choice: for experiment=compare

bins: 128  # our choice: for binned_permutation_test, which is permutation_test with bins
large:  # our choice: direct calls on long tables, with these rows in each sample
  - {rows: 100000, columns: 30, turns: 3, functions: [conditional_test]}
  - {rows: 500000, columns: 30, turns: 3, functions: [permutation_test, binned_permutation_test]}
  - {rows: 500000, columns: 10, turns: 3, functions: [conditional_test, conditional_effect]}
  - {rows: 5000000, columns: 10, turns: 1, functions: [conditional_test, conditional_effect]}
loops:  # our choice: the programs whose sequential steps are counted
  functions:
    [permutation_test, binned_permutation_test, marginal_test, conditional_test, conditional_effect]
  rows: [500, 5000, 50000, 500000]
  columns: 10
  gigabytes: 60  # what JAX takes of an 80 GB card

scaling_dimension: 30  # our choice
scaling_variants: [vn_correntropy, vn_covariance]  # our choice
scaling_rows: [500, 5000, 50000, 500000]  # our choice: in each sample
conditional_rows: [500, 5000, 25000, 100000]  # our choice: for conditional_test
direct_rows: [500, 1000, 2000]  # our choice: for Eq. 9 as written
scaling_columns: [3, 10, 30, 100, 300]  # our choice
scaling_permutations: [1000, 10000, 100000]  # our choice
scaling_repeats: 3  # our choice

tasks: [100, 1000]  # our choice: for pairwise_divergence
task_dimension: 10  # our choice
task_rows: [5, 2000]  # our choice: the smallest and the largest task

windows:
  - {window: 100, stride: 10, permutations: 999, false_alarm_interval: 200}  # our choice: level 0.05
  - {window: 100, stride: 10, permutations: 499, false_alarm_interval: 5000}  # our choice: as in table2
stream_dimension: 16  # our choice: that of Digits08
stream_rows: 2000  # our choice
streams: 3  # our choice
streaming_columns: [4, 16]  # our choice: those of the wages and of Digits08
streaming_rows: 8000  # our choice: the conditional scheme's memory is full for most of them

selections: [[orl, 200]]  # paper (Fig. 6): a data set, and how many columns to choose
wide_selections: [{k: 20, p: 20000, rows: 1000}]  # our choice

autoencoder:
  pixels: 784  # paper
  steps: 60  # our choice
