name: fig1
profile: paper
seed: 0
dtype: float32
experiment:
  readings:
  - literal
  - narrow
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
  dimensions:
  - 3
  - 30
  methods:
  - vn_correntropy
  - logdet_correntropy
  ratios:
  - 0.25
  - 0.5
  - 1.0
  - 2.0
  - 4.0
  - 8.0
  - 16.0
  - 32.0
  - 64.0
  rows: 500
  runs: 100
  permutations: 199
  level: 0.1
