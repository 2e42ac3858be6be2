"""Testing a room: its loudspeakers, its microphone and the way between them."""
