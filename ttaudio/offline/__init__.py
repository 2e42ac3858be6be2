"""The engine fed from files and written to files."""
