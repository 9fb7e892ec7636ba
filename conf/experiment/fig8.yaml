defaults:
  - /data@_here_: autoencoder
  - _self_

methods: [plain, vn_correntropy, logdet_correntropy, adversarial, prior_loss]  # our choice; the paper does not say which divergence Eq. 24 has
priors: [gaussian, laplace, ring]  # paper; the ring, and unit variances, are our choice
eq24_priors: [gaussian, laplace]  # paper
eq24_readings: [sum, mean]  # paper: Eq. 23 sums the error over pixels; its mean is our choice
seeds: 3  # our choice: how often each model is trained
samples: 10000  # our choice: decoded for the classifier
batches: 400  # our choice: for telling priors apart without training
