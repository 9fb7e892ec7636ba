data: [wine]  # our choice: it comes with scikit-learn
counts: [1, 3, 5]  # our choice
folds: 2  # our choice
methods: [logdet_covariance/plain, logdet_covariance/ridge 1, "beta 1, gamma 0, 5 bins"]  # our choice
