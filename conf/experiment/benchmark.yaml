rows: 500  # paper (Table 1): in each sample
permutations: 500  # paper (Table 1)
dimensions: [3, 30]  # paper (Table 1)
repeats: 25  # our choice
peers: [rcit, kci]  # our choice; left out if causal-learn is missing

scaling_dimension: 30  # our choice
scaling_rows: [2000, 10000, 50000]  # our choice
scaling_permutations: [500, 2500, 12500]  # our choice
scaling_repeats: 5  # our choice
