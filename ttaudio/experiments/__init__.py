"""The two papers' experiments and ours, as figures."""
