rows: 100  # our choice
permutations: 50  # our choice
dimensions: [3]  # our choice
repeats: 3  # our choice
peers: []  # our choice

scaling_dimension: 3  # our choice
scaling_rows: [1000]  # our choice
scaling_permutations: [500]  # our choice
scaling_repeats: 3  # our choice

tasks: [20]  # our choice
windows: []  # our choice: each method would compile for longer than it runs
selections: [[wine, 3]]  # our choice: it comes with scikit-learn
wide_selections: []  # our choice
autoencoder: null  # our choice: the quick fig8 times its steps
