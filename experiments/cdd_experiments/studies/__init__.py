"""Our own studies, which the paper does not have."""
