name: table1
profile: paper
seed: 0
dtype: float32
experiment:
  own_divergences: {}
  own_tests: {}
  readings:
  - literal
  - narrow
  - closest
  data:
    literal:
      fitted: false
      mean: 0.0
      spread: 1.0
      standardize: false
      width: null
    narrow:
      fitted: true
      mean: 1.0
      spread: 0.3
      standardize: false
      width: 1.0
    closest:
      fitted: true
      mean: 0.8
      spread: 0.3
      standardize: false
      width: 1.5
  dimensions:
  - 3
  - 30
  methods:
  - conditional_kl
  - vn_correntropy
  - logdet_correntropy
  - conditional_test
  rows: 500
  runs: 100
  permutations: 500
  level: 0.1
