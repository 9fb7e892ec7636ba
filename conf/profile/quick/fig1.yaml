dimensions: [3]  # our choice
methods: [logdet_correntropy]  # our choice
ratios: [1, 4, 16, 64]  # our choice: the ladder's own widths, which need no second compilation
rows: 100  # our choice
runs: 10  # our choice
permutations: 99  # our choice
