dimensions: [2]  # our choice
variances: [1.5, 5]  # our choice
degrees: [5, 11]  # our choice
runs: 10  # our choice
