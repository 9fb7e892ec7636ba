pixels: 64  # our choice: as in the quick fig8
hidden: 64  # our choice
