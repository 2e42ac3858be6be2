"""A band's standing, and a new band set the same way."""

from typing import TYPE_CHECKING, cast

from ttaudio.controls import checked
from ttaudio.music.choir import Choir
from ttaudio.settings.standing import ChoirStanding, Standing
from ttaudio.settings.tuning import KEYS
from ttaudio.settings.values import MannerName

if TYPE_CHECKING:
    from ttaudio.music.band import Band


def written_values(band: "Band") -> dict[str, float]:
    """Where the preset puts the controls, in this section."""
    preset = band.preset
    return {
        "tempo": round(band.conductor.written_tempo, 2),
        "follow": float(preset.clock.follow),
        "density": preset.controls.density,
        "key": float(KEYS.index(preset.harmony.key)),
        "reference": preset.harmony.reference,
        "volume": preset.controls.volume,
    }


def standing_of(band: "Band") -> Standing:
    conductor, written = band.conductor, written_values(band)
    early = 2 * band.clock.place < band.clock.bar  # the nearer bar line is this bar's own
    return {
        "controls": {name: value for name, value in band.desk.values().items() if value != written.get(name, 0)},
        "written": written,
        "choirs": {choir.name: _choir_standing(band, choir) for choir in band.choirs},
        "place": conductor.form.place(bar_again=early),
        "chord_bars": max(conductor.tonality.bars - early, 0),
    }


def _choir_standing(band: "Band", choir: Choir) -> ChoirStanding:
    written = band.conductor.written[choir.name]
    return {
        "seats": [{"number": each.number, "home": each.home, "muted": each.muted} for each in choir.singers],
        "spacing": choir.spacing,
        "level": choir.level,
        "mute": choir.muted,
        "manner": cast(MannerName, choir.manner_name),
        "written_agents": choir.settings.agents,
        "written_mute": choir.settings.mute,
        "written_muted": list(choir.settings.muted),
        "written_level": written.level,
        "written_manner": written.manner,
    }


def restore(band: "Band", now: float, standing: Standing) -> None:
    choirs = standing.get("choirs", {})
    sizes = [(choir.name, choir.settings.agents) for choir in band.choirs]
    if [(name, was["written_agents"]) for name, was in choirs.items()] == sizes:
        _reseat(band, choirs)
    if "place" in standing:
        band.conductor.resume(standing["place"], standing.get("chord_bars", 0))
    for choir in band.choirs:
        if choir.name in choirs:
            _restore_choir(band, choir, choirs[choir.name])
    values, written = band.desk.values(), written_values(band)
    edited = {name for name, value in standing.get("written", {}).items() if value != written.get(name)}
    for name, value in standing.get("controls", {}).items():
        if name in values and name not in edited:
            band.desk.set(now, name, checked(name, value))


def _reseat(band: "Band", choirs: dict[str, ChoirStanding]) -> None:
    for choir in band.choirs:
        seats, (low, high) = choirs[choir.name]["seats"], choir.settings.pitches
        while len(choir.singers) > len(seats):
            choir.remove()
        for singer, seat in zip(choir.singers, seats, strict=False):
            singer.number = seat["number"]
        for seat in seats[len(choir.singers) :]:
            singer = choir.add(seat["number"], seat["home"] if low <= seat["home"] <= high else None)
            band.memory.recall_agents(line.agent for line in singer.lines)


def _restore_choir(band: "Band", choir: Choir, was: ChoirStanding) -> None:
    written = band.conductor.written[choir.name]
    if was["written_mute"] == choir.settings.mute:
        choir.muted = was["mute"]
    if was["written_level"] == written.level:
        band.conductor.set_level(choir, was["level"])
    if was["written_manner"] == written.manner and was["manner"] != choir.manner_name:
        choir.set_manner(was["manner"])
    if was["written_muted"] == list(choir.settings.muted):
        for singer, seat in zip(choir.singers, was["seats"], strict=False):
            singer.muted = seat["muted"]
