"""A run's files, which are read and written here only."""
