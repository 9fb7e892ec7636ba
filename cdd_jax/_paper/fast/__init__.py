"""What makes the paper's equations fast to evaluate. None of it changes their values."""
