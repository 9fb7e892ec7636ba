# What Fig. 8, its search and the benchmark share.
training:
  data: mnist  # our choice: the paper gives only the 784 pixels
  hidden: 1000  # paper
  batch: 256  # our choice
  epochs: 8  # our choice: the adversarial settings below were searched at this length
  learning_rate: 1e-3  # paper: for Adam
  annealed_share: 0.5  # our choice: over this last part of training, every rate falls to zero

regulariser:
  eq24_weight: 1  # paper
  eq24_width: 10  # paper
  prior_loss_weight: 1  # our choice: as it comes
  prior_loss_draws: 4  # our choice: from the prior, for each code
  adversary:
    discriminator_rate: 1e-2  # our choice: the best in fig8_search
    momentum: 0  # our choice: the best in fig8_search
    weight: 10  # our choice: the best in fig8_search
    encoder_rate: null  # our choice: the best in fig8_search
