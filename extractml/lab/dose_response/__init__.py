"""Dose-response curves and their IC50."""
