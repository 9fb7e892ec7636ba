name: monitoring
profile: paper
seed: 0
dtype: float32
experiment:
  interval: 50000
  race:
    intervals:
    - 5000
    - 50000
    runs: 200
    tuning_runs: 60
    stationary_streams: 10
    stationary_intervals: 40
    training_rows: 1500
    page_hinkley_deltas:
    - 0.05
    - 0.1
    - 0.13
    - 0.17
    adwin_clocks:
    - 4
    - 16
    - 32
  changes:
    cases:
    - wages up 30%
    - wages up 30%, gradually
    - offset of 0.3
    - offset of 1, gradually
    - one slope lost, gradually
    runs:
      default: 20
      conditional: 20
  moves:
    cases:
    - heavy tails 1
    - heavy tails 2
    - heavy tails 3
    - local 1
    - local 2
    - local 3
    - growing noise 1
    - growing noise 2
    - growing noise 3
    - wide 1
    - wide 2
    - wide 3
    - diamonds
    - wages
    - visits
    runs: 30
    changed_runs: 10
  series:
    cases:
    - first order
    - cycles
    - lasting errors
    - threshold
    - volatile
    - moving average
    - sticky classes
    stationary:
    - method: default
      interval: 50000
      rows: 5000
    - method: conditional
      interval: 50000
      rows: 5000
    - method: lags=2
      interval: 2000
      rows: 40000
    - method: lags=2
      interval: 50000
      rows: 200000
    method: lags=2
    runs: 20
  electricity:
    methods:
    - default
    - conditional
    - lags=1
    - lags=2
    - lags=4
    planted:
    - noise of 0.1 GW
    - 0.1 GW more for each degree
    - readings a row late, by turns
    - demand up 30%
    method: lags=2
    runs: 20
