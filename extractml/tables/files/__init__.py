"""Stage 1 of reading: a file to a grid of raw cells."""
