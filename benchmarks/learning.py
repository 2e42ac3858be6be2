"""The learners: steps a second, open steps to settle, and the partner's time for one phrase."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from tests.phrases import note
from ttaudio import simulate
from ttaudio.experiments import measures, runs
from ttaudio.experiments.teaching import Teacher
from ttaudio.turns.gestures import MAX_GESTURES
from ttaudio.turns.rapport import Rapport

BLOCK_SECONDS = 256 / 48_000
CONTOURS = ((0, 2, 4, 7), (7, 4, 2, 0), (0, 7, 7, 0), (7, 0, 0, 7), (3, 3, 3, 3))


def transcription(agents: int, steps: int, seed: int = 0) -> np.ndarray:
    """The baseline: the 2015 model with the default constants, written the obvious way. Every agent, every step."""
    rng = np.random.default_rng(seed)
    actors, critics = rng.normal(0, 0.05, (2, agents, agents + 1))
    presences, heard = np.full((agents, agents), 1 / agents), np.zeros((agents, agents))
    calls, previous = np.zeros((steps, agents), bool), [None] * agents
    quiet, lessons = 4, 0
    for step in range(steps):
        is_open = quiet >= 4
        lessons += is_open
        states = [np.append(1, presence) for presence in presences]
        for agent, state in enumerate(states):
            activation = actors[agent] @ state + (0 if is_open else -30)
            calls[step, agent] = rng.random() < (1 + np.tanh(activation)) / 2
        callers = np.flatnonzero(calls[step])
        quiet = 0 if len(callers) else quiet + 1
        for agent, presence in enumerate(presences):
            if len(callers) == 1:
                presence[callers], heard[agent, callers] = 1, step
            presence[step - heard[agent] >= 8] *= 0.9
            if is_open:
                state = np.append(1, presence)
                if previous[agent] is not None:
                    error = presence.prod() + 0.9 * critics[agent] @ state - critics[agent] @ previous[agent]
                    change = 0.1 * lessons**-0.1 * error
                    critics[agent] += change * previous[agent]
                    actors[agent] += change * (1 if calls[step, agent] else -1) * states[agent]
                previous[agent] = state
    return calls


def run(options) -> Iterator[str]:
    yield from _speed(2000 if options.quick else 20_000)
    yield from _settling(3 if options.quick else 10, (2,) if options.quick else (2, 3, 4))
    yield from _phrases(100 if options.quick else 1000)


def _timed(job: Callable, *arguments, **options) -> tuple[float, object]:
    start = time.thread_time()
    result = job(*arguments, **options)
    return time.thread_time() - start, result


def _speed(steps: int) -> Iterator[str]:
    simulate(2, 10)
    for agents in (2, 3, 16):
        length = steps if agents < 16 else steps // 5
        baseline, calls = _timed(transcription, agents, length)
        yield f"{agents} agents, numpy transcription: {length / baseline:,.0f} steps/s, reward {_reward(calls):.2f}"
        for learner in ("paper", "ensemble"):
            took, trace = _timed(simulate, agents, length, learner=learner)
            yield (
                f"{agents} agents, {learner}: {length / took:,.0f} steps/s, {baseline / took:.1f}x the transcription, "
                f"reward {_reward(trace.calls):.2f}"
            )


def _reward(calls: np.ndarray) -> float:
    return measures.presence(calls)[-runs.REWARD_WINDOW :].prod(1).mean()


def _settling(seeds: int, sizes: tuple[int, ...]) -> Iterator[str]:
    for agents in sizes:
        paper, ensemble = (
            np.median([runs.settling_time(learner, agents, 200_000, seed) for seed in range(seeds)])
            for learner in ("paper", "ensemble")
        )
        yield (
            f"{agents} agents settle in {ensemble:,.0f} open steps with ensemble and {paper:,.0f} with paper: "
            f"{paper / max(ensemble, 1):,.0f}x sooner (median of {seeds})"
        )


def _phrases(exchanges: int) -> Iterator[str]:
    """With every gesture in use, which is the most work. Changes of mind bring discoveries."""
    rapport, teacher, times = Rapport(0), Teacher(MAX_GESTURES, "cycles", True, 0), []
    for exchange in range(exchanges):
        phrase = [note(i / 4, 0.2, 60 + step, 0.6) for i, step in enumerate(CONTOURS[teacher.gesture])]
        took, way = _timed(rapport.respond, phrase)
        times.append(took)
        teacher.react(way == "imitate")
        teacher.wants_imitation ^= exchange % 50 == 49
    yield (
        f"a phrase takes the partner {np.median(times) * 1e3:.2f} ms, at worst {max(times) * 1e3:.2f} ms: "
        f"{max(times) / BLOCK_SECONDS:.0%} of a block of 256 frames at 48 kHz"
    )
