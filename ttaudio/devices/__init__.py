"""Sound cards, MIDI ports, OSC and Link."""
