"""The questions about one cell's text that are asked from outside the reader."""

from extractml.tables.syntax.grammar import is_censored, is_missing, is_number, parse

__all__ = ["is_censored", "is_missing", "is_number", "parse"]
