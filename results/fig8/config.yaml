name: fig8
profile: paper
seed: 0
dtype: float32
experiment:
  methods:
  - plain
  - vn_correntropy
  - logdet_correntropy
  - adversarial
  - prior_loss
  priors:
  - gaussian
  - laplace
  - ring
  eq24_priors:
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
      discriminator_rate: 0.01
      momentum: 0.0
      weight: 10.0
      encoder_rate: null
  samples: 10000
  batches: 400
  eq24_readings:
  - sum
  - mean
  seeds: 3
