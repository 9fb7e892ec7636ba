# The paper has no such experiment. docs/calibration.md defines the grid, the cases and the rivals.
# The cells run in the order of these methods, so the slowest rivals come last.
methods: [conditional_test, rcot, rcit, vn_correntropy, gcm, kci]  # our choice; vn_correntropy is Algorithm 1
permutations: 199  # our choice
level: 0.05  # our choice

dimensions: [3, 30]  # our choice, as in Table 1
sizes: [[500, 500], [100, 400]]  # our choice

null_inputs: [unchanged, shifted, rescaled, correlated, one_pair, skewed, mixture]  # our choice
laws: [linear, quadratic, logarithmic, interacting, heteroscedastic, class]  # our choice
null_runs: {conditional_test: 200, rcot: 40, rcit: 25, vn_correntropy: 25, gcm: 3, kci: 5}  # our choice

change_inputs: [unchanged, shifted]  # our choice
changes: [a-b, a-c, a-d, b-c, b-d, c-d, offset, slope, square, region, skewness, tails, flipped]  # our choice
change_runs: {conditional_test: 100, rcot: 100, rcit: 50, vn_correntropy: 50, gcm: 10, kci: 10}  # our choice

cases:  # null runs the grid alone
  families: [tuned, held_out, real, public]  # our choice; real tables need the extra `tables`
  public_rows: [200, 1000]  # our choice: two of the benchmark's 200, 500, 1000 and 2000
  most_rows: {kci: 600}  # our choice: in both samples together; KCI's time grows with their cube
  runs:  # for each null and each change; a method runs only on the families that name it
    tuned: {conditional_test: 200, rcot: 200, gcm: 50, kci: 50}  # our choice
    held_out: {conditional_test: 200, rcot: 200, gcm: 40, kci: 30}  # our choice
    real: {conditional_test: 100, rcot: 100, gcm: 20}  # our choice
    public: {conditional_test: 100, rcot: 100, gcm: 15, kci: 20}  # our choice; the benchmark has 500

# Methods of your own, each with a _target_; docs/extending.md shows how to enter one.
own_tests: {}
own_divergences: {}
