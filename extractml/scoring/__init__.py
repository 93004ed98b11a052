"""Splits and error measures, which validation and the tuners share."""
