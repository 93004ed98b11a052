"""Stage 3 of reading: what each cell says."""
