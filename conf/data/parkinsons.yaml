name: parkinsons  # paper
