"""The engine's process and what keeps it playing."""
