means: [0, 1]  # our choice
spreads: [0.3]  # our choice
standardize: [false]  # our choice
widths: [1, 3]  # our choice
rows: 100  # our choice
runs: 2  # our choice
