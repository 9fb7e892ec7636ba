name: calibration
profile: paper
seed: 0
dtype: float32
experiment:
  own_divergences: {}
  own_tests: {}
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
  - rcot
  - rcit
  - vn_correntropy
  - gcm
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
    conditional_test: 200
    rcot: 40
    rcit: 25
    vn_correntropy: 25
    gcm: 3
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
    rcot: 100
    rcit: 50
    vn_correntropy: 50
    gcm: 10
    kci: 10
  permutations: 199
  level: 0.05
  cases:
    families:
    - tuned
    - held_out
    - real
    - public
    public_rows:
    - 200
    - 1000
    most_rows:
      kci: 600
    runs:
      tuned:
        conditional_test: 200
        rcot: 200
        gcm: 50
        kci: 50
      held_out:
        conditional_test: 200
        rcot: 200
        gcm: 40
        kci: 30
      real:
        conditional_test: 100
        rcot: 100
        gcm: 20
      public:
        conditional_test: 100
        rcot: 100
        gcm: 15
        kci: 20
