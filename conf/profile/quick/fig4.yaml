data: [wine]  # our choice: a stand-in that comes with scikit-learn
counts: [1, 2, 3, 4, 5]  # our choice
folds: 2  # our choice
methods: [logdet_covariance/raw, MIFS, FOU, MIM, conditional_kl, selector, random]  # our choice
