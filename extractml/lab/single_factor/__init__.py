"""Trials that vary one factor at a time."""
