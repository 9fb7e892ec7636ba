training:
  data: digits  # our choice: a stand-in that comes with scikit-learn
  hidden: 64  # our choice
  batch: 64  # our choice
  epochs: 5  # our choice
  learning_rate: 1e-2  # our choice
priors: [gaussian]  # our choice
weights: [1]  # our choice
adversaries: [{discriminator_rate: 1e-3, momentum: 0.5, weight: 3}]  # our choice
