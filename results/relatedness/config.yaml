name: relatedness
profile: paper
seed: 0
dtype: float32
experiment:
  own_divergences: {}
  sets:
  - means
  - curves
  - classes
  - diamonds
  - wages
  - visits
  methods:
  - adjusted
  - vn_correntropy
  - logdet_correntropy
  - vn_covariance
  - logdet_covariance
  - conditional_kl
  - conditional_mmd
  - conditional_cs
  rows: 500
  copies: 2
  repeats: 5
  tuning_draws: 1
  grids:
    width:
    - 0.06
    - 0.125
    - 0.25
    - 0.5
    - 1.0
    - 2.0
    - 4.0
    - 8.0
    - 32.0
    y_scale:
    - 0.25
    - 1.0
    - 4.0
    - 16.0
    - 64.0
    - 256.0
    x_width:
    - 0.03
    - 0.06
    - 0.125
    - 0.25
    - 0.5
    - 1.0
    - 2.0
    - 4.0
    y_width:
    - 0.05
    - 0.15
    - 0.5
    - 1.5
    - 5.0
    - 15.0
    ridge:
    - 0.01
    - 0.3
    - 10.0
    - 100.0
    - 1000.0
  nulls:
    laws:
    - linear
    - quadratic
    - logarithmic
    - interacting
    - heteroscedastic
    - class
    inputs:
    - unchanged
    - shifted
    - rescaled
    - correlated
    - one_pair
    - skewed
    - mixture
    sizes:
    - - 500
      - 500
    - - 100
      - 400
    columns: 5
    runs: 100
  timing:
    tasks: 200
    rows: 500
    columns: 10
