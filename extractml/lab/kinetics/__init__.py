"""Extraction curves over time."""
