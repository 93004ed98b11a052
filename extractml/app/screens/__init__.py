"""One file for each screen. Each has `render(visit)`, and the actions of its controls."""
