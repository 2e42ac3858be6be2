"""How a microphone is heard: hops, echo removal, background, pitch and notes."""
