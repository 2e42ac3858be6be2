"""Calls become samples: the voice pool, space and the limiter."""
