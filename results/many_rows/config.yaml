name: many_rows
profile: paper
seed: 0
dtype: float32
experiment:
  level: 0.05
  permutations: 199
  rows: 100000
  columns: 5
  laws:
  - quadratic
  - logarithmic
  - wave
  - exponential
  - maximum
  - triple
  inputs:
  - shifted
  - mixture
  - skewed
  runs:
    conditional_test: 20
    rcot: 3
    gcm: 3
