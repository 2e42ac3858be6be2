"""What people play, from a microphone or MIDI: calls, who made them, and their beat."""
