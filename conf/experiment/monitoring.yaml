# The paper has no such experiment. docs/drift-methods.md describes the streams. The wages, the
# electricity and the last three moves need the extra `tables`.
interval: 50000  # our choice: the library's default false_alarm_interval

race:
  intervals: [5000, 50000]  # our choice: the conditional scheme's; the rivals match its false alarms
  runs: 200  # our choice
  tuning_runs: 60  # our choice: other shuffles, on which the rivals' settings are chosen
  stationary_streams: 10  # our choice
  stationary_intervals: 40  # our choice: together they last this many intervals
  training_rows: 1500  # our choice: for the rivals' boosted model
  page_hinkley_deltas: [0.05, 0.1, 0.13, 0.17]  # our choice: half of the rise is 0.13
  adwin_clocks: [4, 16, 32]  # our choice

changes:
  cases:  # our choice
    - wages up 30%
    - wages up 30%, gradually
    - offset of 0.3
    - offset of 1, gradually
    - one slope lost, gradually
  runs: {default: 20, conditional: 20}  # our choice

moves:
  cases:  # our choice: the held-out cases and the real tables of the calibration study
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
  runs: 30  # our choice: with the move alone
  changed_runs: 10  # our choice: with a change in p(y|x) at the same row

series:
  cases: [first order, cycles, lasting errors, threshold, volatile, moving average, sticky classes]  # our choice
  stationary:  # our choice
    - {method: default, interval: 50000, rows: 5000}
    - {method: conditional, interval: 50000, rows: 5000}
    - {method: lags=2, interval: 2000, rows: 40000}
    - {method: lags=2, interval: 50000, rows: 200000}
  method: lags=2  # our choice: for the planted changes
  runs: 20  # our choice

electricity:
  methods: [default, conditional, lags=1, lags=2, lags=4]  # our choice
  planted:  # our choice
    - noise of 0.1 GW
    - 0.1 GW more for each degree
    - readings a row late, by turns
    - demand up 30%
  method: lags=2  # our choice: for the planted changes
  runs: 20  # our choice
