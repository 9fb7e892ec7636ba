permutations: 49  # our choice
rows: 500  # our choice
laws: [quadratic, wave]  # our choice
runs: {conditional_test: 5, rcot: 2, gcm: 2}  # our choice
