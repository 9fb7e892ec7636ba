data:
  name: generated_patients  # our choice: stand-in tasks in known clusters, which need no download
readings: [centred]  # our choice
methods: [own_graph, vn_correntropy, adjusted, random_graph, mssl, mtrl, ridge, mean]  # our choice
shares: [0.25, 0.5]  # our choice
splits: 3  # our choice
folds: 2  # our choice
neighbours: 3  # our choice: each cluster has five tasks
mssl_rounds: 20  # our choice
