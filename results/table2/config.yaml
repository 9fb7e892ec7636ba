name: table2
profile: paper
seed: 0
dtype: float32
experiment:
  streams:
  - digits08
  - insects
  methods:
  - ddm
  - eddm
  - hddm_a
  - hddm_w
  - perm
  - vn_covariance
  - logdet_covariance
  - vn_correntropy
  - logdet_correntropy
  - drift_detector
  - conditional_detector
  - never
  - oracle
  runs: 30
  training_rows: 100
  tolerance: 250
  other_tolerances:
  - 50
  - 100
  - 500
  windows:
    window: 100
    stride: 10
    permutations: 499
    false_alarm_interval: 5000.0
  readings:
  - raw
  - standardized
  reading:
    raw:
      standardize: false
      target: continuous
    standardized:
      standardize: true
      target: categorical
  thresholds:
    ddm:
    - 2.5
    - 3.0
    - 3.5
    - 4.0
    - 5.0
    - 6.0
    - 8.0
    eddm:
    - 0.2
    - 0.3
    - 0.4
    - 0.5
    - 0.6
    - 0.75
    - 0.9
    hddm_a:
    - 1.0e-05
    - 0.0001
    - 0.001
    - 0.003
    - 0.01
    - 0.03
    - 0.1
    hddm_w:
    - 1.0e-05
    - 0.0001
    - 0.001
    - 0.003
    - 0.01
    - 0.03
    - 0.1
  tuning_runs: 10
