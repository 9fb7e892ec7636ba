# Section 4.1 as written.
fitted: false  # our choice of label
mean: 0  # our choice: the paper says only "isotropic Gaussian"
spread: 1  # our choice, as above
standardize: false  # paper: it mentions no scaling
width: null  # paper: Silverman's rule
