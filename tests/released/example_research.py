import ttaudio
from ttaudio.experiments import measures
from ttaudio.turns.simulation import Simulation

trace = ttaudio.simulate(agents=8, steps=5000, seed=1, miss=0.1)
print(trace.calls.shape, trace.open.shape)  # boolean: (steps, agents) and (steps,)
print(measures.settling(trace.calls[trace.open]), measures.overlap(trace.calls), measures.fairness(trace.calls))

simulation = Simulation(4, seed=1)
simulation.run(500)
simulation.join([4, 5])
simulation.leave([0])
print(simulation.run(500).calls.sum(0), simulation.group.agents["4"].learner.weights)

pair = ttaudio.simulate(agents=2, steps=11_000, learner="paper", paper={"discount": 0.9})
print(measures.presence(pair.calls).prod(1)[-1000:].mean())  # the reward, as in Figure 5

piece = ttaudio.render("forest", duration=10, seed=1)
print(piece.audio.shape, piece.rate, len(piece.events))
