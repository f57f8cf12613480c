"""From a config to its cells, and the processes that compute them."""
