training:
  data: digits  # our choice: a stand-in that comes with scikit-learn
  hidden: 64  # our choice
  batch: 64  # our choice
  epochs: 5  # our choice
  learning_rate: 1e-2  # our choice
methods: [plain, logdet_correntropy, adversarial, prior_loss]  # our choice
priors: [gaussian, laplace]  # our choice
seeds: 1  # our choice
samples: 500  # our choice
batches: 50  # our choice
