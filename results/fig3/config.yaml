name: fig3
profile: paper
seed: 0
dtype: float32
experiment:
  data:
    name: parkinsons
  reading:
    centred:
      time: false
      intercept: free
      equal_terms: false
      grids:
        ccmtl:
          penalty:
          - 0.1
          - 0.15
          - 0.25
          - 0.4
          - 0.6
          - 1.0
          - 1.5
          - 2.5
          - 4.0
          - 6.0
          - 10.0
          - 15.0
          - 25.0
          - 40.0
          - 60.0
          - 100.0
        mssl:
          coupling:
          - 6.0
          - 20.0
          - 60.0
          - 200.0
          sparsity:
          - 0.03
          - 0.3
          - 3.0
          - 30.0
        mtrl:
          ridge:
          - 0.01
          - 1.0
          - 10.0
          - 100.0
          coupling:
          - 1.0
          - 4.0
          - 16.0
          - 64.0
        ridge:
          penalty:
          - 0.1
          - 0.2
          - 0.5
          - 1.0
          - 2.0
          - 5.0
          - 10.0
          - 20.0
          - 50.0
          - 100.0
          - 200.0
          - 500.0
          - 1000.0
          - 2000.0
          - 10000.0
          - 100000.0
    plain:
      time: false
      intercept: penalised
      equal_terms: true
      grids:
        ccmtl:
          penalty:
          - 0.1
          - 0.15
          - 0.25
          - 0.4
          - 0.6
          - 1.0
          - 1.5
          - 2.5
          - 4.0
          - 6.0
          - 10.0
          - 15.0
          - 25.0
          - 40.0
          - 60.0
          - 100.0
        mssl:
          coupling:
          - 2.0
          - 6.0
          - 20.0
          - 60.0
          sparsity:
          - 0.003
          - 0.03
          - 0.3
          - 3.0
        mtrl:
          ridge:
          - 0.001
          - 0.03
          - 0.3
          - 1.0
          coupling:
          - 0.06
          - 0.12
          - 0.25
          - 0.5
        ridge:
          penalty:
          - 0.1
          - 0.2
          - 0.5
          - 1.0
          - 2.0
          - 5.0
          - 10.0
          - 20.0
          - 50.0
          - 100.0
          - 200.0
          - 500.0
          - 1000.0
          - 2000.0
          - 10000.0
          - 100000.0
    favourable:
      time: true
      intercept: free
      equal_terms: false
      grids:
        ccmtl:
          penalty:
          - 0.1
          - 0.15
          - 0.25
          - 0.4
          - 0.6
          - 1.0
          - 1.5
          - 2.5
          - 4.0
          - 6.0
          - 10.0
          - 15.0
          - 25.0
          - 40.0
          - 60.0
          - 100.0
        mssl:
          coupling:
          - 0.5
          - 1.5
          - 4.0
          - 12.0
          sparsity:
          - 0.0003
          - 0.003
          - 0.03
          - 0.3
        mtrl:
          ridge:
          - 0.01
          - 1.0
          - 10.0
          - 100.0
          coupling:
          - 0.2
          - 0.8
          - 3.0
          - 12.0
        ridge:
          penalty:
          - 0.01
          - 0.02
          - 0.05
          - 0.1
          - 0.2
          - 0.5
          - 1.0
          - 2.0
          - 3.0
          - 5.0
          - 10.0
          - 20.0
          - 50.0
          - 100.0
          - 200.0
          - 1000.0
  readings:
  - centred
  - plain
  - favourable
  methods:
  - own_graph
  - vn_correntropy
  - logdet_correntropy
  - vn_covariance
  - logdet_covariance
  - adjusted
  - random_graph
  - mssl
  - mtrl
  - ridge
  - mean
  shares:
  - 0.1
  - 0.3
  - 0.5
  - 0.7
  - 0.9
  splits: 10
  folds: 3
  neighbours: 10
  tolerance: 0.001
  mssl_rounds: 100
  mssl_search_steps: 5
  mssl_final_steps: 60
