# The grid is our choice, narrowed after a coarser look on other draws.
means: [0, 0.8, 1, 1.2]  # our choice
spreads: [0.25, 0.3, 1]  # our choice
standardize: [false, true]  # our choice
widths: [null, 1, 1.5, 3]  # our choice; null is Silverman's rule
pairs: [ab, ac, bd, cd]  # our choice: the other two pairs are like ac
rows: 500  # paper
runs: 20  # our choice
permutations: 49  # our choice
level: 0.1  # paper
