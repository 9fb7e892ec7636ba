streams: [digits08, insects]  # paper
methods: [ddm, eddm, hddm_a, hddm_w, perm, vn_covariance, logdet_covariance, vn_correntropy, logdet_correntropy, drift_detector, conditional_detector, never, oracle]  # paper; hddm_w and the last four are our choice
runs: 30  # paper
training_rows: 100  # our choice: for the classifier, at the start and after each alarm
tolerance: 250  # our choice: rows after a drift; the paper's longest mean delay is 230
other_tolerances: [50, 100, 500]  # our choice

windows:
  window: 100  # our choice
  stride: 10  # our choice
  permutations: 499  # our choice: with the observed split, the 500 of Table 1
  false_alarm_interval: 5000  # our choice: the strictest level that these permutations allow

readings: [raw, standardized]  # our choice: which entries of `reading` to run; verdicts rest on the first
reading:
  raw:
    standardize: false  # paper: it mentions no scaling
    target: continuous  # paper: it mentions no encoding, so the label is a number
  standardized:
    standardize: true  # our choice: the library's default
    target: categorical  # our choice

# These methods also run with the best of their thresholds on generated streams.
thresholds:
  ddm: [2.5, 3, 3.5, 4, 5, 6, 8]  # our choice: drift_threshold
  eddm: [0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9]  # our choice: beta
  hddm_a: [1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1]  # our choice: drift_confidence
  hddm_w: [1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1]  # our choice: drift_confidence
tuning_runs: 10  # our choice: of each kind of change
