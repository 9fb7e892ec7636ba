streams: [generated]  # our choice: a stand-in that needs no download
methods: [ddm, hddm_a, perm, vn_covariance, drift_detector, conditional_detector, never, oracle]  # our choice
runs: 3  # our choice
windows:
  stride: 20  # our choice
  permutations: 99  # our choice
  false_alarm_interval: 2000  # our choice
readings: [raw]  # our choice
tuning_runs: 1  # our choice
