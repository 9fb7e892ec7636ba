data: [wine]  # our choice: a stand-in that comes with scikit-learn
counts: [1, 2, 3, 4, 5]  # our choice
folds: 2  # our choice
methods: [logdet_covariance/raw, MIFS, FOU, MIM, conditional_kl, information_in_fold, selector, selector_in_fold, random]  # our choice
inner_folds: 2  # our choice
tuned:
  selector_in_fold: [vn_correntropy/width 10, logdet_covariance/one-hot]  # our choice
  information_in_fold: [MIFS tuned, MIM]  # our choice
