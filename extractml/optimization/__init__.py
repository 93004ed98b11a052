"""Goals, regions, the best conditions and the next experiments."""
