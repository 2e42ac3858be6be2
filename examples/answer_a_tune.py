"""Compose a piece as a dict, play a tune to it, and keep the result. Each paragraph can be a cell of a notebook."""

import ttaudio

piece = {
    "clock": {"tempo": 132, "bar": [2, 2, 3]},
    "harmony": {"key": "D", "scale": "dorian"},
    "people": {"manner": "converse", "voice": "marimba"},
    "learning": {"rehearsed": True},
    "choirs": {"answer": {"agents": 4, "patch": "string", "pitches": ["A3", "A5"], "steps": 2, "imitation": 0.8}},
}
tune = [(1 + 0.45 * i, 0.4, pitch) for i, pitch in enumerate(["D4", "F4", "G4", "A4", "C5", "A4"])]

take = ttaudio.render(piece, inputs=[tune], duration=20, seed=1)  # in a notebook, `take` alone shows a player
take.save("answer.wav")
take.save("answer.mid")
take.save("answer.png")  # in a notebook, `take.plot()` shows it

later = ttaudio.render(piece, memory=take.memory, duration=60, seed=2, sound=False)
calls = [event for event in later.events if event["type"] == "call"]
print(f"Left alone, the agents took {sum('origin' in call for call in calls)} of {len(calls)} calls from a figure.")
