name: fig8_search
profile: paper
seed: 0
dtype: float32
experiment:
  priors:
  - gaussian
  - laplace
  training:
    data: mnist
    hidden: 256
    batch: 256
    epochs: 10
    learning_rate: 0.001
    annealed_share: 0.5
  regulariser:
    eq24_weight: 1.0
    eq24_width: 10.0
    prior_loss_weight: 1.0
    prior_loss_draws: 4
    discriminator_rate: 0.001
    encoder_rate: 0.001
    adversarial_momentum: 0.5
  weights:
  - 0.03
  - 0.1
  - 0.3
  - 1.0
  - 3.0
  - 10.0
  adversaries:
  - - 0.001
    - 0.0005
    - 0.5
  - - 0.001
    - 0.001
    - 0.5
  - - 0.001
    - 0.001
    - 0.9
  - - 0.0003
    - 0.001
    - 0.5
  - - 0.001
    - 0.003
    - 0.5
  - - 0.003
    - 0.003
    - 0.5
