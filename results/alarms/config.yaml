name: alarms
profile: paper
seed: 0
dtype: float32
experiment:
  schemes:
  - default
  - conditional
  - paper
  window: 100
  stationary:
  - digits08
  - insects
  - regression
  - clusters
  intervals:
  - 500
  - 5000
  - 50000
  least_rows: 20000
  least_intervals: 4
  changes:
  - offset
  - slope reversed
  - noise tripled
  - boundary turned
  - labels flipped
  - ring widened
  - new class
  - columns swapped in a class
  - x shifted, regression
  - x rescaled, regression
  - x shifted, classes
  - x rescaled, classes
  change_interval: 50000
  rows_per_concept: 400
  runs: 30
