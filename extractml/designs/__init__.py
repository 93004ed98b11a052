"""Plans of runs: the matrices, their blocks and order, and what they can estimate."""
