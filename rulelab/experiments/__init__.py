"""From a config to a folder of per-fold scores."""
