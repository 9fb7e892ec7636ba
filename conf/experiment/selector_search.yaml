# The paper has no such experiment. None of these data sets is in Fig. 4 or 6.
data: [digits, wine, insects, digits08, generated, copies]  # our choice
counts: [1, 2, 3, 5, 7, 10, 13]  # our choice: wine has 13 columns
folds: 5  # our choice
kl_rows: 600  # our choice

methods:  # our choice: as many settings of mutual information as of the divergence
  - vn_covariance/plain
  - vn_covariance/ridge 0.01
  - vn_covariance/ridge 0.1
  - vn_covariance/ridge 0.3
  - vn_covariance/ridge 1
  - logdet_covariance/plain
  - logdet_covariance/ridge 0.01
  - logdet_covariance/ridge 0.1
  - logdet_covariance/ridge 0.3
  - logdet_covariance/ridge 1
  - vn_correntropy/plain
  - vn_correntropy/width 3
  - vn_correntropy/width 10
  - logdet_correntropy/plain
  - logdet_correntropy/width 3
  - logdet_correntropy/width 10
  - beta 0, gamma 0, 5 bins
  - beta 0.1, gamma 0, 5 bins
  - beta 0.3, gamma 0, 5 bins
  - beta 0.5, gamma 0, 5 bins
  - beta 1, gamma 0, 5 bins
  - beta 0.2, gamma 0.2, 5 bins
  - beta 0.5, gamma 0.5, 5 bins
  - beta 1, gamma 1, 5 bins
  - beta 0, gamma 0, 10 bins
  - beta 0.1, gamma 0, 10 bins
  - beta 0.3, gamma 0, 10 bins
  - beta 0.5, gamma 0, 10 bins
  - beta 1, gamma 0, 10 bins
  - beta 0.2, gamma 0.2, 10 bins
  - beta 0.5, gamma 0.5, 10 bins
  - beta 1, gamma 1, 10 bins

reading:
  plain: {target: categorical, standardize: true, shuffle: false}  # our choice
  ridge 0.01: {target: categorical, standardize: true, shuffle: false, ridge: 0.01}  # our choice
  ridge 0.1: {target: categorical, standardize: true, shuffle: false, ridge: 0.1}  # our choice
  ridge 0.3: {target: categorical, standardize: true, shuffle: false, ridge: 0.3}  # our choice
  ridge 1: {target: categorical, standardize: true, shuffle: false, ridge: 1.0}  # our choice
  width 3: {target: categorical, standardize: true, shuffle: false, width: 3.0}  # our choice
  width 10: {target: categorical, standardize: true, shuffle: false, width: 10.0}  # our choice

criterion:
  beta 0, gamma 0, 5 bins: {beta: 0, gamma: 0, bins: 5}  # our choice
  beta 0.1, gamma 0, 5 bins: {beta: 0.1, gamma: 0, bins: 5}  # our choice
  beta 0.3, gamma 0, 5 bins: {beta: 0.3, gamma: 0, bins: 5}  # our choice
  beta 0.5, gamma 0, 5 bins: {beta: 0.5, gamma: 0, bins: 5}  # our choice
  beta 1, gamma 0, 5 bins: {beta: 1, gamma: 0, bins: 5}  # our choice
  beta 0.2, gamma 0.2, 5 bins: {beta: 0.2, gamma: 0.2, bins: 5}  # our choice
  beta 0.5, gamma 0.5, 5 bins: {beta: 0.5, gamma: 0.5, bins: 5}  # our choice
  beta 1, gamma 1, 5 bins: {beta: 1, gamma: 1, bins: 5}  # our choice
  beta 0, gamma 0, 10 bins: {beta: 0, gamma: 0, bins: 10}  # our choice
  beta 0.1, gamma 0, 10 bins: {beta: 0.1, gamma: 0, bins: 10}  # our choice
  beta 0.3, gamma 0, 10 bins: {beta: 0.3, gamma: 0, bins: 10}  # our choice
  beta 0.5, gamma 0, 10 bins: {beta: 0.5, gamma: 0, bins: 10}  # our choice
  beta 1, gamma 0, 10 bins: {beta: 1, gamma: 0, bins: 10}  # our choice
  beta 0.2, gamma 0.2, 10 bins: {beta: 0.2, gamma: 0.2, bins: 10}  # our choice
  beta 0.5, gamma 0.5, 10 bins: {beta: 0.5, gamma: 0.5, bins: 10}  # our choice
  beta 1, gamma 1, 10 bins: {beta: 1, gamma: 1, bins: 10}  # our choice
