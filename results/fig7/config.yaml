name: fig7
profile: paper
seed: 0
dtype: float32
experiment:
  pixels: 784
  hidden: 1000
  prior: gaussian
