"""One person's gestures and partner: a phrase goes in, and the way to answer it comes out."""

from collections.abc import Sequence
from typing import Literal

from ttaudio.events import Note
from ttaudio.turns.findings import Finding
from ttaudio.turns.gestures import MAX_GESTURES, Gestures, features
from ttaudio.turns.partner import Partner, readable

Way = Literal["imitate", "invert", "contrast"]
WAYS: tuple[Way, ...] = ("imitate", "invert", "contrast")
VERBS = ("copy", "invert", "contrast")
MAX_FINDINGS = 5


class Rapport:
    def __init__(self, seed: int) -> None:
        self._gestures = Gestures()
        self._partner = Partner(MAX_GESTURES, seed, ways=len(WAYS))

    def respond(self, phrase: Sequence[Note], *, learning: bool = True) -> Way:
        """Call once for each phrase that is answered: the next phrase is taken as the response to this answer."""
        point = features(phrase)
        if point is None:
            return WAYS[0]
        return WAYS[self._partner.choose(self._gestures.classify(point, learning=learning), learning=learning)]

    def findings(self) -> list[str]:
        """What has been grounded, in plain words, surest first."""
        findings = self._partner.findings()
        names = self._gestures.names() if findings else {}
        return [
            _sentence(finding, names)
            for finding in findings
            if names.keys() >= {*finding.history, *(then for _, then in finding.test)}
        ][:MAX_FINDINGS]

    def memory(self) -> dict:
        return {"gestures": self._gestures.memory(), "partner": self._partner.memory()}

    def recall(self, memory: dict) -> None:
        """A damaged memory raises UserError and changes nothing."""
        gestures = Gestures()
        with readable():
            gestures.recall(memory["gestures"])
            self._partner.recall(memory["partner"])
        self._gestures = gestures


def _sentence(finding: Finding, names: dict[int, str]) -> str:
    clauses, gesture = [], finding.history[-1]
    subject = f"your {names[gesture]} phrase"
    for before in finding.history[:-1]:
        subject += " a second time" if before == gesture else f" after your {names[before]} one"
    for way, then in finding.test:
        response = "repeat it" if then == gesture else f"play your {names[then]} one"
        clauses.append(f"when I {VERBS[way]} {subject}, you {response}")
        gesture, subject = then, "that"
    return f"{', and '.join(clauses)}: {min(finding.chance, 0.99):.0%}"
