name: fig5
profile: paper
seed: 0
dtype: float32
experiment:
  dimensions:
  - 2
  - 10
  - 30
  - 100
  variances:
  - 1.05
  - 1.43
  - 1.96
  - 2.68
  - 3.66
  - 5.0
  degrees:
  - 4.0
  - 5.0
  - 6.0
  - 7.0
  - 8.0
  - 9.0
  - 10.0
  - 11.0
  standardize: false
  mmd_ratios:
  - 0.25
  - 0.5
  - 1.0
  - 2.0
  rows: 100
  runs: 200
  runs_by_dimension:
    '30': 100
    '100': 40
  permutations: 99
  level: 0.1
