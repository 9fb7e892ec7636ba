dimensions: [3]  # our choice
sizes: [[100, 100]]  # our choice
methods: [conditional_test, vn_correntropy]  # our choice
permutations: 49  # our choice

null_inputs: [unchanged, shifted, rescaled]  # our choice
laws: [linear, quadratic, interacting]  # our choice
null_runs: {conditional_test: 20, vn_correntropy: 20}  # our choice

changes: [a-b, offset, square]  # our choice
change_runs: {conditional_test: 20, vn_correntropy: 20}  # our choice
