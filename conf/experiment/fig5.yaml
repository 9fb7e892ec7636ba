dimensions: [2, 10, 30, 100]  # our choice
variances: [1.05, 1.43, 1.96, 2.68, 3.66, 5]  # paper: log-spaced from 1.05 to 5, against 1; six is our choice
degrees: [4, 5, 6, 7, 8, 9, 10, 11]  # paper: against 3
standardize: false  # paper: it mentions no scaling
mmd_ratios: [0.25, 0.5, 1, 2]  # our choice: multiples of the median distance, as many as the ladder has
rows: 100  # our choice: in each sample
runs: 200  # our choice
runs_by_dimension: {30: 100, 100: 40}  # our choice: fewer, since time grows with the dimension cubed
permutations: 99  # our choice
level: 0.1  # our choice, as in section 4.1
