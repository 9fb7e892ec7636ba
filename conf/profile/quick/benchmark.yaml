rows: 100  # our choice
permutations: 50  # our choice
dimensions: [3]  # our choice
repeats: 3  # our choice
peers: []  # our choice
variants: [vn_correntropy]  # our choice
pywhy: null  # our choice
null_runs: {vn_correntropy: 10, conditional_test: 10}  # our choice
accuracy_draws: 1  # our choice

subjects: [permutation_test]  # our choice
first_calls: {rows: 100, columns: 3, inputs: [numpy], processes: 2}  # our choice
shapes: {tables: 2, rows: [50, 100], columns: [1, 3]}  # our choice
command: null  # our choice: the quick compare runs it

large: []  # our choice: each call needs a process of its own
loops: {functions: [permutation_test], rows: [100, 1000], columns: 3}  # our choice

scaling_dimension: 3  # our choice
scaling_variants: []  # our choice: each size compiles afresh
conditional_rows: []  # our choice
direct_rows: [200]  # our choice
scaling_columns: []  # our choice
scaling_permutations: [500]  # our choice
scaling_repeats: 3  # our choice

tasks: []  # our choice
windows: []  # our choice: each method would compile for longer than it runs
streaming_columns: []  # our choice: likewise
selections: []  # our choice
wide_selections: []  # our choice
autoencoder: null  # our choice: the quick fig8 times its steps
