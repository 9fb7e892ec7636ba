name: selector_search
profile: paper
seed: 0
dtype: float32
experiment:
  data:
  - digits
  - wine
  - insects
  - digits08
  - generated
  - copies
  counts:
  - 1
  - 2
  - 3
  - 5
  - 7
  - 10
  - 13
  folds: 5
  methods:
  - vn_covariance/plain
  - vn_covariance/ridge 0.01
  - vn_covariance/ridge 0.1
  - vn_covariance/ridge 0.3
  - vn_covariance/ridge 1
  - logdet_covariance/plain
  - logdet_covariance/ridge 0.01
  - logdet_covariance/ridge 0.1
  - logdet_covariance/ridge 0.3
  - logdet_covariance/ridge 1
  - vn_correntropy/plain
  - vn_correntropy/width 3
  - vn_correntropy/width 10
  - logdet_correntropy/plain
  - logdet_correntropy/width 3
  - logdet_correntropy/width 10
  - beta 0, gamma 0, 5 bins
  - beta 0.1, gamma 0, 5 bins
  - beta 0.3, gamma 0, 5 bins
  - beta 0.5, gamma 0, 5 bins
  - beta 1, gamma 0, 5 bins
  - beta 0.2, gamma 0.2, 5 bins
  - beta 0.5, gamma 0.5, 5 bins
  - beta 1, gamma 1, 5 bins
  - beta 0, gamma 0, 10 bins
  - beta 0.1, gamma 0, 10 bins
  - beta 0.3, gamma 0, 10 bins
  - beta 0.5, gamma 0, 10 bins
  - beta 1, gamma 0, 10 bins
  - beta 0.2, gamma 0.2, 10 bins
  - beta 0.5, gamma 0.5, 10 bins
  - beta 1, gamma 1, 10 bins
  reading:
    plain:
      target: categorical
      standardize: true
      shuffle: false
      width: null
      ridge: null
    ridge 0.01:
      target: categorical
      standardize: true
      shuffle: false
      width: null
      ridge: 0.01
    ridge 0.1:
      target: categorical
      standardize: true
      shuffle: false
      width: null
      ridge: 0.1
    ridge 0.3:
      target: categorical
      standardize: true
      shuffle: false
      width: null
      ridge: 0.3
    ridge 1:
      target: categorical
      standardize: true
      shuffle: false
      width: null
      ridge: 1.0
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
    beta 0, gamma 0, 5 bins:
      beta: 0.0
      gamma: 0.0
      bins: 5
    beta 0.1, gamma 0, 5 bins:
      beta: 0.1
      gamma: 0.0
      bins: 5
    beta 0.3, gamma 0, 5 bins:
      beta: 0.3
      gamma: 0.0
      bins: 5
    beta 0.5, gamma 0, 5 bins:
      beta: 0.5
      gamma: 0.0
      bins: 5
    beta 1, gamma 0, 5 bins:
      beta: 1.0
      gamma: 0.0
      bins: 5
    beta 0.2, gamma 0.2, 5 bins:
      beta: 0.2
      gamma: 0.2
      bins: 5
    beta 0.5, gamma 0.5, 5 bins:
      beta: 0.5
      gamma: 0.5
      bins: 5
    beta 1, gamma 1, 5 bins:
      beta: 1.0
      gamma: 1.0
      bins: 5
    beta 0, gamma 0, 10 bins:
      beta: 0.0
      gamma: 0.0
      bins: 10
    beta 0.1, gamma 0, 10 bins:
      beta: 0.1
      gamma: 0.0
      bins: 10
    beta 0.3, gamma 0, 10 bins:
      beta: 0.3
      gamma: 0.0
      bins: 10
    beta 0.5, gamma 0, 10 bins:
      beta: 0.5
      gamma: 0.0
      bins: 10
    beta 1, gamma 0, 10 bins:
      beta: 1.0
      gamma: 0.0
      bins: 10
    beta 0.2, gamma 0.2, 10 bins:
      beta: 0.2
      gamma: 0.2
      bins: 10
    beta 0.5, gamma 0.5, 10 bins:
      beta: 0.5
      gamma: 0.5
      bins: 10
    beta 1, gamma 1, 10 bins:
      beta: 1.0
      gamma: 1.0
      bins: 10
  kl_rows: 600
  tuned: {}
  inner_folds: 3
