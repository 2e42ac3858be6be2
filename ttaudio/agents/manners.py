"""Manners: the ways that a choir can have with people. Each is a few switches and a kind of forecast."""

from math import inf
from typing import NamedTuple

from ttaudio.agents.changes import ChangeForecast
from ttaudio.agents.conversing import PhraseForecast, SupportForecast
from ttaudio.agents.forecast import Forecast
from ttaudio.agents.strokes import StrokeForecast
from ttaudio.settings.preset import Preset


class Manner(NamedTuple):
    forecast: type[Forecast] | None = None  # what each agent learns to expect of people
    reflex: bool = False  # a person's sound holds the agents back ...
    breath: float = 0.0  # ... and for these seconds after it
    gives_way: bool = False  # it also cuts their calls short
    places: bool = False  # each person has a turn among the agents'
    patient: bool = False  # real playing never becomes background
    answers: bool = False  # the choir replies to phrases
    joins_after: float = inf  # seconds of playing that leaves no room, after which the choir accompanies it


MANNERS = {
    "join": Manner(reflex=True, breath=0.45, places=True),
    "converse": Manner(PhraseForecast, reflex=True, gives_way=True, patient=True, answers=True),
    "support": Manner(SupportForecast, reflex=True, gives_way=True, patient=True, joins_after=15.0),
    "interlock": Manner(StrokeForecast),
    "accompany": Manner(ChangeForecast),
}
JOINING = MANNERS["accompany"]


def manner_of(preset: Preset, choir: str) -> str:
    """The choir's own, or else the piece's. Only one choir converses unless more are told to."""
    usual = preset.people.manner
    supports = usual == "converse" and choir != next(iter(preset.choirs))
    return preset.choirs[choir].manner or ("support" if supports else usual)


def ignored_settings(preset: Preset) -> list[str]:
    """A sentence for each setting that no choir's manner uses."""
    names = {manner_of(preset, choir) for choir in preset.choirs}
    names |= {name for section in preset.sections for name in section.manner.values()}
    people, manners = preset.people, [MANNERS[name] for name in names]
    answers = any(manner.answers for manner in manners)
    unused: dict[str, object] = {
        "people.partner does nothing unless a choir's manner is converse.": people.partner and not answers,
        "people.cycle does nothing unless a choir's manner is interlock.": people.cycle and "interlock" not in names,
        "The manner support is silent unless another choir's is converse.": "support" in names and not answers,
        "people.patience does nothing to choirs that interlock or accompany: they never wait for silence.": (
            people.patience != type(people)().patience and not any(manner.reflex for manner in manners)
        ),
    }
    for name, choir in preset.choirs.items():
        has_both = choir.samples and choir.patch != type(choir)().patch
        unused[f"choirs.{name}.patch is not heard, because the choir has samples. Keep one of them."] = has_both
        if preset.learning.identification != "given":
            sentence = f'The choir {name} sings no figures unless learning.identification is "given".'
            unused[sentence] = choir.material or choir.imitation
        elif not MANNERS[manner_of(preset, name)].answers:
            sentence = f"choirs.{name}.material is never sung while its imitation is 0. Leave that out, or raise it."
            unused[sentence] = choir.material and not choir.imitates
    return [sentence for sentence, is_so in unused.items() if is_so]
