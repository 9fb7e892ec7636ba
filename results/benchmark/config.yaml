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
  - 2000
  - 10000
  - 50000
  scaling_permutations:
  - 500
  - 2500
  - 12500
  repeats: 25
  scaling_repeats: 5
  peers:
  - rcit
  - kci
