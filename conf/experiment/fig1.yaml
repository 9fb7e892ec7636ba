# A reading, from conf/data/, gives the inputs and their scaling. Its kernel width is not used here.
defaults:
  - /data@data.literal: literal
  - /data@data.narrow: narrow
  - _self_

readings: [literal, narrow]  # our choice: which entries of `data` to run
dimensions: [3, 30]  # paper: those of Table 1
methods: [vn_correntropy, logdet_correntropy]  # paper
ratios: [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64]  # our choice: multiples of Silverman's width
rows: 500  # paper: in each sample
runs: 100  # paper
permutations: 199  # our choice: Table 1 has 500, but here each run tests nine widths
level: 0.1  # paper
