name: landmine  # paper
