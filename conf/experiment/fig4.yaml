defaults:
  - /data@_here_: selectors
  - _self_

data: [breast, waveform]  # paper
counts: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]  # paper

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
  - conditional_kl  # paper
  - MIFS tuned  # our choice
  - information_in_fold  # our choice
  - selector  # our choice
  - selector_in_fold  # our choice
  - random  # our choice
