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
    hidden: 1000
    batch: 256
    epochs: 8
    learning_rate: 0.001
    annealed_share: 0.5
  regulariser:
    eq24_weight: 1.0
    eq24_width: 10.0
    prior_loss_weight: 1.0
    prior_loss_draws: 4
    adversary:
      discriminator_rate: 0.003
      momentum: 0.0
      weight: 20.0
      encoder_rate: null
  weights:
  - 0.3
  - 1.0
  - 3.0
  adversaries:
  - discriminator_rate: 0.001
    momentum: 0.5
    weight: null
    encoder_rate: 0.0002
  - discriminator_rate: 0.001
    momentum: 0.5
    weight: 3.0
    encoder_rate: null
  - discriminator_rate: 0.001
    momentum: 0.5
    weight: 10.0
    encoder_rate: null
  - discriminator_rate: 0.001
    momentum: 0.0
    weight: 3.0
    encoder_rate: null
  - discriminator_rate: 0.003
    momentum: 0.5
    weight: 3.0
    encoder_rate: null
  - discriminator_rate: 0.003
    momentum: 0.0
    weight: 10.0
    encoder_rate: null
  - discriminator_rate: 0.003
    momentum: 0.0
    weight: 20.0
    encoder_rate: null
  - discriminator_rate: 0.01
    momentum: 0.0
    weight: 10.0
    encoder_rate: null
