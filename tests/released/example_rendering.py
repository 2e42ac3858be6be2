import ttaudio

take = ttaudio.render("duet", duration=20, seed=1, settings={"clock.tempo": 90, "choirs.answer.patch": "bell"})
print(take.audio.shape, take.rate, take.events[-1])  # (frames, channels) float32
