defaults:
  - /data@data: parkinsons
  - _self_

readings: [centred, plain, favourable]  # our choice: which entries of `reading` to run; verdicts rest on the first
methods: [own_graph, vn_correntropy, logdet_correntropy, vn_covariance, logdet_covariance, adjusted, random_graph, mssl, mtrl, ridge, mean]  # paper; adjusted, random_graph, ridge and mean are our choice
shares: [0.1, 0.3, 0.5, 0.7, 0.9]  # our choice: of each patient's rows, for training
splits: 10  # our choice
folds: 3  # our choice
neighbours: 10  # our choice; the paper gives no k
tolerance: 1e-3  # our choice: the solvers stop when a step moves the fit by about this, in units of y
mssl_rounds: 100  # our choice
mssl_search_steps: 5  # our choice: in each block of a round, while cross-validating
mssl_final_steps: 60  # our choice: and in the fit that is tested

# Every method has 16 candidates. The grids were placed by validation error, on a split of another seed.
reading:
  centred:
    time: false  # our choice: age, sex and the voice measures only
    intercept: free  # our choice: every method fits each patient's level freely, as MTRL's authors do
    grids:
      ccmtl:
        penalty: [0.1, 0.15, 0.25, 0.4, 0.6, 1, 1.5, 2.5, 4, 6, 10, 15, 25, 40, 60, 100]  # our choice
      mssl:
        coupling: [6, 20, 60, 200]  # our choice
        sparsity: [0.03, 0.3, 3, 30]  # our choice
      mtrl:
        ridge: [0.01, 1, 10, 100]  # our choice
        coupling: [1, 4, 16, 64]  # our choice
      ridge:
        penalty: [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 1e4, 1e5]  # our choice
  plain:
    time: false  # our choice: age, sex and the voice measures only
    intercept: penalised  # our choice: Eq. 16 has no intercept, so it is a constant column
    equal_terms: true  # our choice: for MTRL too
    grids:
      ccmtl:
        penalty: [0.1, 0.15, 0.25, 0.4, 0.6, 1, 1.5, 2.5, 4, 6, 10, 15, 25, 40, 60, 100]  # our choice
      mssl:
        coupling: [2, 6, 20, 60]  # our choice
        sparsity: [0.003, 0.03, 0.3, 3]  # our choice
      mtrl:
        ridge: [0.001, 0.03, 0.3, 1]  # our choice
        coupling: [0.06, 0.12, 0.25, 0.5]  # our choice
      ridge:
        penalty: [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 1e4, 1e5]  # our choice
  favourable:
    time: true  # our choice: the one input on which patients clearly differ in slope
    intercept: free  # our choice: the divergence barely sees a patient's level, and here it need not
    grids:
      ccmtl:
        penalty: [0.1, 0.15, 0.25, 0.4, 0.6, 1, 1.5, 2.5, 4, 6, 10, 15, 25, 40, 60, 100]  # our choice
      mssl:
        coupling: [0.5, 1.5, 4, 12]  # our choice
        sparsity: [0.0003, 0.003, 0.03, 0.3]  # our choice
      mtrl:
        ridge: [0.01, 1, 10, 100]  # our choice
        coupling: [0.2, 0.8, 3, 12]  # our choice
      ridge:
        penalty: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200, 1e3]  # our choice
