"""Array tools that know nothing of samples or of the paper."""
