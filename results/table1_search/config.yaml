name: table1_search
profile: paper
seed: 0
dtype: float32
experiment:
  means:
  - 0.0
  - 0.8
  - 1.0
  - 1.2
  spreads:
  - 0.25
  - 0.3
  - 1.0
  standardize:
  - false
  - true
  widths:
  - null
  - 1.0
  - 1.5
  - 3.0
  pairs:
  - ab
  - ac
  - bd
  - cd
  rows: 500
  runs: 20
  permutations: 49
  level: 0.1
