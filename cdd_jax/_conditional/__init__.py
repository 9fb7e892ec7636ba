"""Our own test of p(y|x), and the adjustment for p(x) that it rests on."""
