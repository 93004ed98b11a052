"""Standard curves, and the contents of samples."""
