name: fig6
profile: paper
seed: 0
dtype: float32
experiment:
  data:
  - orl
  counts:
  - 1
  - 2
  - 3
  - 5
  - 7
  - 10
  - 15
  - 20
  - 30
  - 40
  - 50
  - 75
  - 100
  - 150
  - 200
  folds: 10
  methods:
  - vn_correntropy/raw
  - logdet_correntropy/raw
  - vn_covariance/raw
  - logdet_covariance/raw
  - vn_correntropy/standardized
  - logdet_correntropy/standardized
  - vn_covariance/standardized
  - logdet_covariance/standardized
  - vn_correntropy/one-hot
  - logdet_correntropy/one-hot
  - vn_covariance/one-hot
  - logdet_covariance/one-hot
  - MIFS
  - FOU
  - MIM
  - MIFS tuned
  - information_in_fold
  - selector
  - selector_in_fold
  - random
  reading:
    raw:
      target: continuous
      standardize: false
      shuffle: true
      width: null
      ridge: null
    standardized:
      target: continuous
      standardize: true
      shuffle: true
      width: null
      ridge: null
    one-hot:
      target: categorical
      standardize: true
      shuffle: false
      width: null
      ridge: null
    width 3:
      target: categorical
      standardize: true
      shuffle: false
      width: 3.0
      ridge: null
    width 10:
      target: categorical
      standardize: true
      shuffle: false
      width: 10.0
      ridge: null
  criterion:
    MIFS:
      beta: 1.0
      gamma: 0.0
      bins: 5
    FOU:
      beta: 1.0
      gamma: 1.0
      bins: 5
    MIM:
      beta: 0.0
      gamma: 0.0
      bins: 5
    MIFS tuned:
      beta: 0.5
      gamma: 0.0
      bins: 5
    beta 0.1:
      beta: 0.1
      gamma: 0.0
      bins: 5
    beta 0.3:
      beta: 0.3
      gamma: 0.0
      bins: 5
    beta and gamma 0.2:
      beta: 0.2
      gamma: 0.2
      bins: 5
    beta and gamma 0.5:
      beta: 0.5
      gamma: 0.5
      bins: 5
  kl_rows: 600
  tuned:
    selector_in_fold:
    - vn_correntropy/width 10
    - logdet_correntropy/width 10
    - vn_covariance/one-hot
    - logdet_covariance/one-hot
    - vn_correntropy/width 3
    - logdet_correntropy/width 3
    - vn_correntropy/one-hot
    - logdet_correntropy/one-hot
    information_in_fold:
    - MIFS tuned
    - beta 0.3
    - beta 0.1
    - MIFS
    - beta and gamma 0.2
    - beta and gamma 0.5
    - MIM
    - FOU
  inner_folds: 3
