name: table1
profile: quick
seed: 0
dtype: float32
experiment:
  readings:
  - literal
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
      mean: 1.0
      spread: 0.3
      standardize: false
      width: 1.0
  dimensions:
  - 3
  methods:
  - conditional_kl
  rows: 20
  runs: 2
  permutations: 9
  level: 0.1
