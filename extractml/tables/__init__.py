"""Users' files to a clean table, and the structure of its design."""
