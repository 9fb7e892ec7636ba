# The paper has no such experiment. docs/drift-methods.md describes the schemes and the streams.
schemes: [default, conditional, paper]  # our choice
window: 100  # our choice: for the paper's scheme, as in Table 2

stationary: [digits08, insects, regression, clusters]  # our choice
intervals: [500, 5000, 50000]  # our choice: values of false_alarm_interval
least_rows: 20000  # our choice: a stationary stream has at least this many rows
least_intervals: 4  # our choice: and lasts at least this many intervals

changes:  # our choice
  - offset
  - slope reversed
  - noise tripled
  - boundary turned
  - labels flipped
  - ring widened
  - new class
  - columns swapped in a class
  - x shifted, regression
  - x rescaled, regression
  - x shifted, classes
  - x rescaled, classes
change_interval: 50000  # our choice: the library's default
rows_per_concept: 400  # our choice
runs: 30  # our choice
