# The paper has no such experiment. docs/calibration.md defines the laws and the inputs.
level: 0.05  # our choice
permutations: 199  # our choice
rows: 100000  # our choice: in each sample
columns: 5  # our choice
laws: [quadratic, logarithmic, wave, exponential, maximum, triple]  # our choice
inputs: [shifted, mixture, skewed]  # our choice: the label's log odds are linear, curved and cut off
runs: {conditional_test: 20, rcot: 3, gcm: 3}  # our choice: for each law and kind of inputs
