"""Sound cards, MIDI ports, files and networks."""
