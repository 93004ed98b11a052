"""Least-squares polynomials: `linear`, `stepwise` and `rsm`."""
