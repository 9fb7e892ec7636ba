dimensions: [3]  # our choice
rows: 100  # our choice
runs: 5  # our choice
permutations: 49  # our choice
