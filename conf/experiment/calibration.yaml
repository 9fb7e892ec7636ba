# The paper has no such experiment. docs/conditional.md defines the inputs, laws and changes.
dimensions: [3, 30]  # our choice, as in Table 1
sizes: [[500, 500], [100, 400]]  # our choice
methods: [conditional_test, vn_correntropy, rcit, kci]  # our choice; vn_correntropy is Algorithm 1
permutations: 199  # our choice
level: 0.05  # our choice

null_inputs: [unchanged, shifted, rescaled, correlated, one_pair, skewed, mixture]  # our choice
laws: [linear, quadratic, logarithmic, interacting, heteroscedastic, class]  # our choice
null_runs: {conditional_test: 400, vn_correntropy: 25, rcit: 25, kci: 5}  # our choice

change_inputs: [unchanged, shifted]  # our choice
changes: [a-b, a-c, a-d, b-c, b-d, c-d, offset, slope, square, region, skewness, tails, flipped]  # our choice
change_runs: {conditional_test: 100, vn_correntropy: 50, rcit: 50, kci: 10}  # our choice
