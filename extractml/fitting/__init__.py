"""From a config and its table to a stored run."""
