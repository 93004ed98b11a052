"""Held-out predictions, their scores, and verdicts on them."""
