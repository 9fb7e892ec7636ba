# What Figs. 4 and 6 share.
folds: 10  # paper
inner_folds: 3  # our choice: for the methods under `tuned`
kl_rows: 600  # our choice: conditional KL's time grows with their square

reading:
  raw: {target: continuous, standardize: false, shuffle: true}  # paper: it mentions no scaling or encoding
  standardized: {target: continuous, standardize: true, shuffle: true}  # our choice
  one-hot: {target: categorical, standardize: true, shuffle: false}  # our choice
  width 3: {target: categorical, standardize: true, shuffle: false, width: 3.0}  # our choice
  width 10: {target: categorical, standardize: true, shuffle: false, width: 10.0}  # our choice

criterion:
  MIFS: {beta: 1, gamma: 0, bins: 5}  # paper; beta and the bins are our choice, after Brown et al.
  FOU: {beta: 1, gamma: 1, bins: 5}  # paper
  MIM: {beta: 0, gamma: 0, bins: 5}  # paper
  MIFS tuned: {beta: 0.5, gamma: 0, bins: 5}  # our choice: the best in selector_search
  beta 0.1: {beta: 0.1, gamma: 0, bins: 5}  # our choice
  beta 0.3: {beta: 0.3, gamma: 0, bins: 5}  # our choice
  beta and gamma 0.2: {beta: 0.2, gamma: 0.2, bins: 5}  # our choice
  beta and gamma 0.5: {beta: 0.5, gamma: 0.5, bins: 5}  # our choice

# Both lists come from selector_search, which uses other data. Each starts with the winner there.
tuned:
  selector_in_fold:  # our choice: all its settings without a ridge
    - vn_correntropy/width 10
    - logdet_correntropy/width 10
    - vn_covariance/one-hot
    - logdet_covariance/one-hot
    - vn_correntropy/width 3
    - logdet_correntropy/width 3
    - vn_correntropy/one-hot
    - logdet_correntropy/one-hot
  information_in_fold:  # our choice: all its criteria with 5 bins
    - MIFS tuned
    - beta 0.3
    - beta 0.1
    - MIFS
    - beta and gamma 0.2
    - beta and gamma 0.5
    - MIM
    - FOU
