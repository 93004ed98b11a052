"""The study in a browser: a thin view over the public API."""
