"""The conditional scheme: a running fit of y to x, and e-detectors on what it fails to predict."""
