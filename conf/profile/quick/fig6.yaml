data: [digits]  # our choice: a stand-in that comes with scikit-learn
counts: [2, 5, 10, 20]  # our choice
folds: 3  # our choice
methods: [MIFS, FOU, MIM, selector, random]  # our choice
