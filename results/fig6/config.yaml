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
  - selector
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
  kl_rows: 600
