"""Writes docs/reference.md from the definitions and reference-tables.md. Run it after changing either."""

import ast
import inspect
from collections.abc import Iterator
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from ttaudio.commands import Command
from ttaudio.controls import CONTROLS
from ttaudio.events import EVENTS, Event
from ttaudio.settings.preset import Preset
from ttaudio.settings.schema import Table, example, table_in
from ttaudio.settings.tuning import KEYS, SCALES
from ttaudio.settings.venue import Venue

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
TABLES = Path(__file__).with_name("reference-tables.md")  # limits and formats, which no schema holds


def allowed(field: FieldInfo) -> str:
    schema: dict[str, Any] = TypeAdapter(field.rebuild_annotation()).json_schema()
    schema = schema.get("anyOf", [schema])[0]
    schema = schema.get("items") or schema.get("prefixItems", [schema])[0]
    schema = schema.get("additionalProperties") or schema
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    if "maximum" not in schema:
        return ""
    low = f"{schema['minimum']:g}" if "minimum" in schema else f"over {schema['exclusiveMinimum']:g}"
    return f"{low} to {schema['maximum']:g}"


def meanings(schema: type[Table]) -> dict[str, str]:
    """Each field's docstring. pydantic can read them too, but would do so each time that ttaudio starts."""
    body = ast.parse(inspect.getsource(schema)).body[0].body
    return {field.target.id: after.value.value for field, after in pairwise(body) if isinstance(after, ast.Expr)}


def tables(schema: type[Table], path: str = "", heading: str = "Top level") -> Iterator[str]:
    yield f"\n### {heading}\n"
    if schema.__doc__:
        yield f"{schema.__doc__}\n"
    yield "| key | default | range | meaning |\n|---|---|---|---|"
    inner = {name: table for name, field in schema.model_fields.items() if (table := table_in(field.annotation))}
    for name, field in schema.model_fields.items():
        if name not in inner:
            value = f"`{example(field)}`" if example(field) else ""
            if field.examples and field.default != field.examples[0]:
                value = f"{'required' if field.is_required() else 'none'}; like {value}"
            yield f"| `{name}` | {value or 'none'} | {allowed(field)} | {meanings(schema)[name]} |"
    for name, table in inner.items():
        origin = get_origin(schema.model_fields[name].annotation)
        key = f"{path}{name}" + (".NAME" if origin is dict else "")
        yield from tables(table, f"{key}.", f"`[[{key}]]`" if origin is tuple else f"`[{key}]`")


def controls() -> Iterator[str]:
    yield "| control | kind | keys | range | target | does |\n|---|---|---|---|---|---|"
    for control in CONTROLS.values():
        keys = " ".join(f"`{key}`" if key != " " else "space" for key in control.keys)
        keys = "`1` to `9`" if control.kind == "agent" else keys
        span = f"{control.low:g} to {control.high:g} {control.unit}" if control.kind in ("number", "agent") else ""
        span = ", ".join(f"{number} `{choice}`" for number, choice in enumerate(control.choices)) or span.strip()
        yield f"| `{control.name}` | {control.kind} | {keys} | {span} | {control.target} | {control.about} |"


def events() -> Iterator[str]:
    yield "| type | fields | OSC sends | meaning |\n|---|---|---|---|"
    shared = {field.name for field in fields(Event)}
    for name, kind in EVENTS.items():
        own = [field for field in fields(kind) if field.name not in shared]
        names = ", ".join(f"`{field.name}`" + ("?" if field.default is None else "") for field in own)
        yield f"| `{name}` | {names} | {', '.join(kind.osc)} | {' '.join(kind.__doc__.split())} |"


def commands() -> Iterator[str]:
    yield "| command | meaning |\n|---|---|"
    for command in get_args(Command):
        shape, about = get_args(command)
        kind, *parts = get_args(shape)
        names = ", ".join(get_args(part)[-1].title.upper() for part in parts)
        yield f'| `["{get_args(kind)[0]}", {names}]` | {about.description} |'


def page() -> str:
    lines = [
        "# Reference\n",
        "You can look up any key of a preset or venue, and any control, event, [file](#files) or [limit](#limits).",
        "For a command line's options, run it with `--help`. `python scripts/reference.py` writes this page.\n",
        "## Presets\n",
        "A preset is UTF-8 TOML; [composing](composing.md) shows how to write one. A pitch is a MIDI number or a note",
        'name: 60 and `"C4"` are middle C. `--set` reaches any key: `--set clock.tempo=90 --set sections.0.bars=8`.\n',
        f"Keys: {', '.join(KEYS)}. Scales: {', '.join(f'`{name}`' for name in SCALES)}.",
        *tables(Preset),
        "\n## Venues\n",
        "A venue is UTF-8 TOML, named with `--venue`. [The technician's page](technician.md) has an example.",
        *tables(Venue),
        "\n## Controls\n",
        "Each works from MIDI, OSC and the page, and from the terminal if it has keys. A target is a name.\n",
        *controls(),
        "\n## Events\n",
        "Every event has a `type`, a `time` in seconds on the stream's clock, and `known_at`, when the engine had",
        "decided or heard it. A field marked ? is left out when it does not apply.\n",
        *events(),
        "\n## Commands\n",
        "A take's `.cues.jsonl` lists what was done to the engine, as lines of `[FRAME, COMMAND]`. A command's time is",
        "in seconds from that frame.\n",
        *commands(),
    ]
    return "\n".join(lines) + "\n\n" + TABLES.read_text(encoding="utf-8")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
