# What Figs. 4 and 6 share.
folds: 10  # paper
kl_rows: 600  # our choice: conditional KL's time grows with their square

reading:
  raw: {target: continuous, standardize: false, shuffle: true}  # paper: it mentions no scaling or encoding
  standardized: {target: continuous, standardize: true, shuffle: true}  # our choice
  one-hot: {target: categorical, standardize: true, shuffle: false}  # our choice

criterion:
  MIFS: {beta: 1, gamma: 0, bins: 5}  # paper; beta and the bins are our choice, after Brown et al.
  FOU: {beta: 1, gamma: 1, bins: 5}  # paper
  MIM: {beta: 0, gamma: 0, bins: 5}  # paper
  MIFS tuned: {beta: 0.5, gamma: 0, bins: 5}  # our choice: the best in selector_search
