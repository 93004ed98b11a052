"""A first config: from a guess at a table's columns, or from the ranges of a design."""
