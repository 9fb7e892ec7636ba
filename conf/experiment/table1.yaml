# A reading is one way to fill in the settings that the paper leaves open; conf/data/ has these.
defaults:
  - /data@data.literal: literal
  - /data@data.narrow: narrow
  - /data@data.closest: closest
  - _self_

readings: [literal, narrow, closest]  # our choice: which entries of `data` to run
dimensions: [3, 30]  # paper
methods: [conditional_kl, vn_correntropy, logdet_correntropy, conditional_test]  # paper; the last is our choice
rows: 500  # paper: in each sample
runs: 100  # paper
permutations: 500  # paper
level: 0.1  # paper

# Methods of your own, each with a _target_; docs/extending.md shows how to enter one.
own_tests: {}
own_divergences: {}
