"""Stage 2 of reading: where the table lies in the grid, and its headers."""
