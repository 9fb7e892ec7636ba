# The paper has no such experiment. It trains as Fig. 8 does, since settings found on narrow networks
# do not carry over.
defaults:
  - /data@_here_: autoencoder
  - _self_

priors: [gaussian, laplace]  # paper
weights: [0.3, 1, 3]  # our choice: multiples of prior_loss
adversaries:
  - {discriminator_rate: 1e-3, momentum: 0.5, encoder_rate: 2e-4}  # our choice
  - {discriminator_rate: 1e-3, momentum: 0.5, weight: 3}  # our choice
  - {discriminator_rate: 1e-3, momentum: 0.5, weight: 10}  # our choice
  - {discriminator_rate: 1e-3, momentum: 0, weight: 3}  # our choice
  - {discriminator_rate: 3e-3, momentum: 0.5, weight: 3}  # our choice
  # The changes that helped above, together and taken further.
  - {discriminator_rate: 3e-3, momentum: 0, weight: 10}  # our choice
  - {discriminator_rate: 3e-3, momentum: 0, weight: 20}  # our choice
  - {discriminator_rate: 1e-2, momentum: 0, weight: 10}  # our choice
