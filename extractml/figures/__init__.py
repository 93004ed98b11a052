"""Figures for a manuscript, drawn from results."""
