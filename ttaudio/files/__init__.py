"""Audio, MIDI, takes, memories and plots on disk."""
