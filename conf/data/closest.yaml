# Inputs that are nearly all positive, so that log x needs no absolute value.
fitted: true  # our choice of label
mean: 1  # our choice, fitted to Table 1
spread: 0.3  # our choice, fitted to Table 1
standardize: false  # paper: it mentions no scaling
width: 1  # our choice, fitted to Table 1; the paper says Silverman's rule
