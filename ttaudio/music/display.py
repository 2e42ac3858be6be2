"""What displays show of a band."""

from typing import TYPE_CHECKING, Any

from ttaudio.music.restoring import standing_of

if TYPE_CHECKING:
    from ttaudio.music.band import Band

PRESENCE_HALF_LIFE = 10.0  # seconds, for a person who has no place among the agents


def section_names(band: "Band") -> list[str]:
    """A section with no name goes by its number."""
    return [section.name or str(number) for number, section in enumerate(band.preset.sections, 1)]


def displayed(band: "Band") -> dict[str, Any]:
    tonality = band.conductor.tonality
    return {
        **_form(band),
        **_members(band),
        "sounding": {
            "tempo": round(band.clock.playing, 2),
            "key": (tonality.key + tonality.transpose) % 12,
            "scale": tonality.scale.name,
            "home": tonality.middle,
            "steps": [*tonality.scale.steps, tonality.scale.period],
        },
        "chord": band.playing.chord_name if band.people.present else None,
        "order": round(band.order, 3),
        "learning": band.learning,
        "choirs": {choir.name: len(choir.singers) for choir in band.choirs},
        "desks": {
            each.name: {"level": each.level, "mute": each.muted, "manner": each.manner_name} for each in band.choirs
        },
        "refusals": band.desk.refusals(),
        "grounded": dict(band.partners.grounded),
        "standing": standing_of(band),
    }


def _form(band: "Band") -> dict[str, Any]:
    clock, form, names = band.clock, band.conductor.form, section_names(band)
    goes_on = bool(names) and not form.committed(band.now)
    left = form.beats_left(clock.period, clock.bar - clock.place - 1, clock.bar) + 1
    return {
        "section": form.section.name,
        "section_number": form.number,
        "sections": names,
        "next_section": names[form.following] if goes_on and form.following is not None else None,
        "cued_section": names[form.cued] if goes_on and form.cued is not None else None,
        "section_left": round(clock.time_of(clock.beat + left) - band.now, 1) if goes_on else None,
        "ending": form.committed(band.now) or form.closing(band.now) > 0,
        "beats": clock.bar,
        "next_bar": clock.time_of(clock.beat - clock.place + clock.bar),
    }


def _members(band: "Band") -> dict[str, Any]:
    """Presence and the expected turn are the view of one agent in each choir."""
    members, expected, people = [], [], band.people.present
    presence = {name: 0.5 ** (max(band.now - each.ended, 0) / PRESENCE_HALF_LIFE) for name, each in people.items()}
    for choir in reversed(band.choirs):
        if witness := next(iter(choir.group.agents.values()), None):
            presence |= witness.learner.presence(choir.step)
            name = witness.learner.expected()
            singer = choir.lines[name].singer if name in choir.lines else None
            if singer and singer.present and not (singer.muted or choir.muted):
                expected.append(singer.name)
            elif name in people:
                expected.append(name)
    for choir in band.choirs:
        members += [
            _member(singer.name, singer.place, singer.pitch, presence)
            | {"number": singer.number + 1, "choir": choir.name, "muted": singer.muted}
            for singer in choir.singers
            if singer.present
        ]
    for name, visitor in people.items():
        members.append(_member(name, visitor.place, visitor.pitch, presence) | {"human": True})
    return {"members": members, "expected": expected[::-1]}


def _member(name: str, place: tuple[float, float], pitch: float | None, presence: dict[str, float]) -> dict[str, Any]:
    return {
        "name": name,
        "human": False,
        "number": None,
        "choir": None,
        "place": list(place),
        "pitch": pitch,
        "presence": round(presence.get(name, 0.0), 3),
        "muted": False,
    }
