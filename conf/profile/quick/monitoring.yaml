race:
  intervals: []  # our choice: the real tables are optional
changes:
  cases: ["offset of 1, gradually"]  # our choice
  runs: {default: 1, conditional: 2}  # our choice
moves:
  cases: [local 1]  # our choice
  runs: 2  # our choice
  changed_runs: 2  # our choice
series:
  cases: [cycles]  # our choice
  stationary:  # our choice
    - {method: conditional, interval: 50000, rows: 2000}
    - {method: lags=2, interval: 50000, rows: 2000}
  runs: 2  # our choice
electricity:
  methods: []  # our choice
  planted: []  # our choice
