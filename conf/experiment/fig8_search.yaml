# The paper has no such experiment.
defaults:
  - /data@_here_: autoencoder
  - _self_

training:
  hidden: 256  # our choice: a seventh of the work
  epochs: 10  # our choice
priors: [gaussian, laplace]  # paper
weights: [0.03, 0.1, 0.3, 1, 3, 10]  # our choice: multiples of prior_loss
rates: [[1e-4, 1e-4], [1e-3, 3e-5], [1e-3, 1e-4], [1e-3, 3e-4], [1e-3, 1e-3], [3e-3, 3e-4]]  # our choice: the discriminator's and the encoder's
