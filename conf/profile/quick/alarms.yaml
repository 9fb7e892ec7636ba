schemes: [default, conditional]  # our choice
stationary: [regression]  # our choice: a generated stream, which needs no download
intervals: [2000]  # our choice
least_rows: 2000  # our choice
least_intervals: 1  # our choice
changes: [offset, slope reversed, "x shifted, regression"]  # our choice
change_interval: 2000  # our choice: the same interval saves a compilation
runs: 3  # our choice
