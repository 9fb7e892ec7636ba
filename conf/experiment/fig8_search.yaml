# The paper has no such experiment.
defaults:
  - /data@_here_: autoencoder
  - _self_

training:
  hidden: 256  # our choice: a seventh of the work
  epochs: 10  # our choice
priors: [gaussian, laplace]  # paper
weights: [0.03, 0.1, 0.3, 1, 3, 10]  # our choice: multiples of prior_loss
# The discriminator's rate, the encoder's, and Adam's b1. At lower encoder rates the codes spread out.
adversaries: [[1e-3, 5e-4, 0.5], [1e-3, 1e-3, 0.5], [1e-3, 1e-3, 0.9], [3e-4, 1e-3, 0.5], [1e-3, 3e-3, 0.5], [3e-3, 3e-3, 0.5]]  # our choice
