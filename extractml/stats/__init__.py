"""Splits, error measures and tests, which validation, the tuners and the analyses share."""
