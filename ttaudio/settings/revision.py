"""A preset that was saved while it played, in the form that a running engine takes up at its next bar line."""

from dataclasses import dataclass

from ttaudio.settings.preset import Preset
from ttaudio.settings.tuning import Scale
from ttaudio.settings.values import is_scala

BUILT_INTO_A_CHOIR = {"agents", "patch", "samples", "material", "steps", "reflex", "turns", "distance"}


@dataclass(frozen=True)
class Revision:
    preset: Preset
    scales: dict[str, Scale]  # its Scala files, so that neither the engine nor a replay reads them


def revision(playing: Preset, saved: Preset) -> Revision | None:
    """None if only a new engine can play what was saved."""
    if _built(playing) != _built(saved):
        return None
    return Revision(saved, {name: saved.scale(name) for name in saved.file_names.values() if is_scala(name)})


def _built(preset: Preset) -> object:
    """What an engine is built around: its instruments, its ears and its learners."""
    choirs = [(name, choir.model_dump(include=BUILT_INTO_A_CHOIR)) for name, choir in preset.choirs.items()]
    return preset.learning, preset.people, preset.room, choirs
