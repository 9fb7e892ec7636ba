pixels: 784  # paper
hidden: 1000  # paper
prior: gaussian  # our choice
