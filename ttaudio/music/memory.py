"""Everything learned, as JSON. One memory serves many presets, and what belongs to the others is kept whole."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any
from zlib import crc32

from ttaudio.agents.agent import Agent
from ttaudio.agents.repertoire import expired
from ttaudio.percepts.figure import LONGEST_FIGURE, Figure, Sung

if TYPE_CHECKING:
    from ttaudio.music.band import Band

Part = tuple[tuple[str, ...], Any]  # a path of keys, and the value there


def assembled(parts: Iterable[Part]) -> dict[str, Any]:
    memory: dict[str, Any] = {}
    for (*path, last), value in parts:
        table = memory
        for key in path:
            table = table.setdefault(key, {})
        table[last] = value
    return memory


def migrated(learned: dict[str, Any]) -> dict[str, Any]:
    """From version 1, which did not say whose its agents were. Each serves any preset that has none of its own."""
    return {
        "people": learned["people"],
        "pauses": learned.get("phrasing", {}),
        "partners": learned.get("partners", {}),
        "any piece": learned["agents"],
    }


class Memory:
    def __init__(self, band: "Band") -> None:
        self._band = band
        self._any_piece: dict[str, Any] = {}
        self._pieces: dict[str, Any] = {}

    def parts(self) -> Iterator[Part]:
        """Each is quick to make, so the music may go on between one and the next."""
        band, piece = self._band, self._band.preset.name
        for name, person in list(band.people.known.items()):
            yield ("pauses", name), person.pauses.memory()
        for name, learned in list(band.partners.asleep.items()):
            yield ("partners", name), learned
        for name, rapport in list(band.partners.awake.items()):
            yield ("partners", name), rapport.memory()
        for name, learned in self._any_piece.items():
            yield ("any piece", name), learned
        for other, tables in list(self._pieces.items()):
            for table, entries in list(tables.items()):
                for name, learned in entries.items():
                    yield ("pieces", other, table, name), learned
        for path, value in self._parts_of(self._agents()):
            yield ("pieces", piece, *path), value

    def put_away(self, agents: Iterable[Agent]) -> None:
        """These are leaving the piece. What they know is kept, should they be added again."""
        own = self._pieces.setdefault(self._band.preset.name, {"agents": {}, "tunes": {}})
        for (table, name), value in self._parts_of(agents):
            own[table] = own[table] | {name: value}  # a copy, since a save may be going through the old one

    def recall(self, memory: dict[str, Any]) -> None:
        band = self._band
        band.people.recall(memory.get("pauses", {}))
        band.partners.asleep = dict(memory.get("partners", {}))
        if band.preset.people.partner:
            band.partners.wake()
        self._any_piece = dict(memory.get("any piece", {}))
        self._pieces = {name: {"agents": {}, "tunes": {}} | tables for name, tables in memory.get("pieces", {}).items()}
        self.recall_agents(self._agents())

    def recall_agents(self, agents: Iterable[Agent]) -> None:
        """These take up what is kept under their names. The rest stays, for a run that has more agents."""
        own = self._pieces.get(self._band.preset.name, {"agents": {}, "tunes": {}})
        others, tunes = dict(own["agents"]), {label: _figure(tune) for label, tune in own["tunes"].items()}
        for agent in agents:
            if learned := others.pop(agent.name, None) or self._any_piece.get(agent.name):
                agent.recall(learned)
                for label, fondness, via in learned.get("tunes", ()):
                    agent.repertoire.keep(tunes[label], float(fondness), str(via))
        labels = {tune[0] for learned in others.values() for tune in learned.get("tunes", ())}
        self._pieces[self._band.preset.name] = {
            "agents": others,
            "tunes": {each: own["tunes"][each] for each in labels},
        }

    def forget_tunes(self) -> None:
        """In every piece, since whoever asks means all that people have sung here."""
        for agent in self._agents():
            agent.repertoire.forget_tunes()
        self._band.drop_phrases()
        self._pieces = {
            piece: {
                "agents": {name: learned | {"tunes": []} for name, learned in tables["agents"].items()},
                "tunes": {},
            }
            for piece, tables in self._pieces.items()
        }

    def forget(self) -> None:
        """What this piece's agents knew before, those that are not in this run too."""
        self._pieces.pop(self._band.preset.name, None)

    def _parts_of(self, agents: Iterable[Agent]) -> Iterator[Part]:
        """Tunes are kept as they were learned, so that one day's variants do not build on the last's."""
        stored: dict[Figure, str] = {}
        for agent in agents:
            tunes = []
            for each in (each for each in agent.repertoire.tunes if not expired(each.first, self._band.now)):
                if each.first not in stored:
                    stored[each.first] = _label(each.first)
                    yield ("tunes", stored[each.first]), _stored(each.first, self._band.now)
                tunes.append([stored[each.first], round(each.fondness, 3), each.via])
            yield ("agents", agent.name), agent.memory() | {"tunes": tunes}

    def _agents(self) -> list[Agent]:
        return [line.agent for choir in self._band.choirs for line in choir.lines.values()]


def _label(figure: Figure) -> str:
    return f"{figure.key}-{crc32(figure.pitches.tobytes()):08x}-{len(figure.notes)}"


def _stored(figure: Figure, now: float) -> dict[str, Any]:
    notes = [[round(note.pitch, 2), round(note.seconds, 3), round(note.strength, 2)] for note in figure.notes]
    return {"key": figure.key, "origin": figure.origin, "age": round(max(now - figure.born, 0), 1), "notes": notes}


def _figure(tune: dict[str, Any]) -> Figure:
    notes = tuple(Sung(*map(float, note)) for note in tune["notes"])
    if not (0 < len(notes) <= LONGEST_FIGURE and all(0 <= note.pitch < 160 and note.seconds > 0 for note in notes)):
        raise ValueError(tune["key"])
    return Figure(str(tune["key"]), "person", str(tune["origin"]), str(tune["origin"]), -float(tune["age"]), notes)
