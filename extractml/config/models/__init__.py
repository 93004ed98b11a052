"""One spec per model family, and the registry of families."""
