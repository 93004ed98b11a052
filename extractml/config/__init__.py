"""The YAML config as typed, frozen specs."""
