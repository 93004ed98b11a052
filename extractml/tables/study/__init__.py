"""Stage 4 of reading: a table as a study's factors and responses."""
