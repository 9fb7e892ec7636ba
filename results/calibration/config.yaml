name: calibration
profile: paper
seed: 0
dtype: float32
experiment:
  dimensions:
  - 3
  - 30
  sizes:
  - - 500
    - 500
  - - 100
    - 400
  methods:
  - conditional_test
  - vn_correntropy
  - rcit
  - kci
  null_inputs:
  - unchanged
  - shifted
  - rescaled
  - correlated
  - one_pair
  - skewed
  - mixture
  laws:
  - linear
  - quadratic
  - logarithmic
  - interacting
  - heteroscedastic
  - class
  null_runs:
    conditional_test: 400
    vn_correntropy: 25
    rcit: 25
    kci: 5
  change_inputs:
  - unchanged
  - shifted
  changes:
  - a-b
  - a-c
  - a-d
  - b-c
  - b-d
  - c-d
  - offset
  - slope
  - square
  - region
  - skewness
  - tails
  - flipped
  change_runs:
    conditional_test: 100
    vn_correntropy: 50
    rcit: 50
    kci: 10
  permutations: 199
  level: 0.05
