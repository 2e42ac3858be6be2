"""A linear predictive state representation (Littman, Sutton and Singh 2002), learned from its dynamics matrix.

The state is the prediction of each core test. Every other test is predicted as a weighted sum of the state.
"""

import math

import numpy as np

from ttaudio.turns.dynamics import Dynamics, Test

MAX_CORE_TESTS = 8
NOISE = 2.5  # a column is independent when its residual passes NOISE / sqrt(steps counted) ...
TOLERANCES = (0.015, 0.06)  # ... kept within these
SHORTER = 0.8  # a test's residual counts for this much less with each step of its length
RIDGE = 1e-6
UNFORESEEN = 0.02  # dividing by a smaller prediction would magnify the model's error


class PredictiveState:
    """Until `discover`, the core tests are the empty test, which always succeeds, and the one-step tests."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics = dynamics
        self._steps = [(a, o) for a in range(dynamics.actions) for o in range(dynamics.observations)]
        self.undiscover()

    def undiscover(self) -> None:
        self.select([(), *((step,) for step in self._steps)])

    def select(self, core_tests: list[Test]) -> None:
        self.core_tests = core_tests
        self._first_steps = [self._steps.index(test[0]) if test else 0 for test in core_tests]
        self._longer = [(place, test) for place, test in enumerate(core_tests) if len(test) != 1]
        self.fit()
        self.anchor()

    def anchor(self) -> None:
        """Take the state from the matrix's row for the present history."""
        self.state = self.states[self.dynamics.row]

    def fit(self) -> None:
        """Find by least squares how each one-step test follows from the core tests."""
        one_step = self.dynamics.one_step.reshape(self.dynamics.rows, -1)
        self.states = one_step[:, self._first_steps]  # the core tests' columns: a state for each row
        for place, test in self._longer:
            self.states[:, place] = self.dynamics.column(test)
        weighted = self.states.T * self.dynamics.weights
        self._regress = np.linalg.inv(weighted @ self.states + RIDGE * np.eye(len(weighted))) @ weighted
        self._one_step = self._regress @ one_step
        self._bounds = self.states.min(0), self.states.max(0)

    def discover(self) -> None:
        """Re-select the core tests as linearly independent columns of the matrix, by pivoted Gram-Schmidt.

        Only one-step extensions of a core test can be independent of the core tests, so only those are tried.
        """
        dynamics, width = self.dynamics, len(self._steps)
        tolerance = min(max(NOISE / math.sqrt(1 + dynamics.tries.sum()), TOLERANCES[0]), TOLERANCES[1])
        scale = np.sqrt(dynamics.weights)
        found: list[Test] = [()]
        basis = np.zeros((MAX_CORE_TESTS, dynamics.rows))
        basis[0] = scale
        candidates = np.empty((MAX_CORE_TESTS * width, dynamics.rows))
        unexplained, favour = np.zeros(len(candidates)), np.zeros(len(candidates))
        column = np.ones(dynamics.rows)
        for rank in range(1, MAX_CORE_TESTS):
            old, new = slice((rank - 1) * width), slice((rank - 1) * width, rank * width)
            candidates[new] = dynamics.extensions(column).T * scale
            unexplained[old] -= (candidates[old] @ basis[rank - 1]) ** 2
            unexplained[new] = (candidates[new] ** 2).sum(1) - ((candidates[new] @ basis.T) ** 2).sum(1)
            favour[new] = SHORTER ** (2 * len(found[-1]))
            best = int((unexplained * favour).argmax())
            if unexplained[best] < tolerance**2:
                break
            found.append((self._steps[best % width], *found[best // width]))
            column = candidates[best] / scale
            basis[rank] = (candidates[best] - basis @ candidates[best] @ basis) / math.sqrt(unexplained[best])
        if set(found) == set(self.core_tests):
            self.fit()
        else:
            self.select(found)

    def update(self, action: int, observation: int) -> None:
        """Move on one step: Pr(q | h a o) = Pr(a o q | h) / Pr(a o | h) for each core test q."""
        joint = self._after(self.state, action, observation)
        self.dynamics.advance(action, observation)
        if joint[0] < UNFORESEEN:  # the first core test is the empty one
            self.anchor()
        else:
            self.state = np.minimum(np.maximum(joint / joint[0], self._bounds[0]), self._bounds[1])

    def one_step(self, state: np.ndarray | None = None) -> np.ndarray:
        """Pr(observation | action) as (action, observation), from the present state or from each state given."""
        chances = (self.state if state is None else state) @ self._one_step
        chances = np.maximum(chances, 1e-3).reshape(*chances.shape[:-1], self.dynamics.actions, -1)
        return chances / chances.sum(-1, keepdims=True)

    def predict(self, test: Test, state: np.ndarray | None = None) -> float:
        """The chance of the test's observations if its actions are taken. The test may have any length."""
        joint = self.state if state is None else state
        for action, observation in test:
            joint = self._after(joint, action, observation)
        return min(max(float(joint[0]), 0.0), 1.0)

    def _after(self, state: np.ndarray, action: int, observation: int) -> np.ndarray:
        return state @ self._regress @ self.dynamics.preceded(self.states, action, observation)
