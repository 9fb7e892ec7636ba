defaults:
  - /data@_here_: selectors
  - _self_

data: [orl]  # paper
counts: [1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 75, 100, 150, 200]  # paper: up to 200; the steps are our choice

methods:
  - vn_correntropy/raw  # paper
  - logdet_correntropy/raw  # paper
  - vn_covariance/raw  # paper
  - logdet_covariance/raw  # paper
  - vn_correntropy/standardized  # our choice
  - logdet_correntropy/standardized  # our choice
  - vn_covariance/standardized  # our choice
  - logdet_covariance/standardized  # our choice
  - vn_correntropy/one-hot  # our choice
  - logdet_correntropy/one-hot  # our choice
  - vn_covariance/one-hot  # our choice
  - logdet_covariance/one-hot  # our choice
  - MIFS  # paper
  - FOU  # paper
  - MIM  # paper
  - MIFS tuned  # our choice
  - information_in_fold  # our choice
  - selector  # our choice
  - selector_in_fold  # our choice
  - random  # our choice
