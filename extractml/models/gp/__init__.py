"""A Gaussian process around the quadratic surface, averaged over its hyperparameters."""
