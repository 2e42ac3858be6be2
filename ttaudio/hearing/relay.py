"""What a microphone elsewhere has heard, as plain data that can reach an engine as a command and stay in a take."""

from dataclasses import MISSING
from dataclasses import fields as fields_of
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter

from ttaudio.hearing.heard import Heard, Source

FILLED_IN = "known_at", "source", "member"  # by the engine that receives it


def packed(heard: Heard, now: float) -> dict[str, Any]:
    """Its fields, without those at their defaults. `time` becomes the seconds before `now`."""
    values = ((each.name, getattr(heard, each.name), each.default) for each in fields_of(Heard))
    given = {name: value for name, value, default in values if default is MISSING or value != default}
    return {name: value for name, value in given.items() if name not in FILLED_IN} | {"time": max(now - heard.time, 0)}


def relayed(port: str, fields: dict[str, Any], now: float) -> Heard:
    values: dict[str, Any] = {name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()}
    values |= {"time": max(now - fields["time"], 0), "known_at": now, "source": Source("audio", 1, port)}
    return Heard(**values)


@cache
def _reader() -> TypeAdapter[Heard]:
    return TypeAdapter(Heard)


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    heard = _reader().validate_python(fields | {"known_at": 0, "source": Source("audio")})
    return packed(heard, 0) | {"time": max(heard.time, 0)}


Fields = Annotated[dict[str, Any], AfterValidator(_checked)]
