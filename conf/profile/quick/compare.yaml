target: price  # our choice: a column of the generated stand-in tables
permutations: 199  # our choice
