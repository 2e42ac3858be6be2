"""Presets and venues: their schemas, and how they are read."""
