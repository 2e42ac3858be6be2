"""Writes docs/reference.md from the schemas and the table of controls. Run it after changing either."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from ttaudio.controls import CONTROLS
from ttaudio.settings.preset import Preset
from ttaudio.settings.schema import Table, example, table_in
from ttaudio.settings.tuning import KEYS, SCALES
from ttaudio.settings.venue import Venue

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"


def allowed(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(field.annotation))
    schema: dict[str, Any] = TypeAdapter(field.rebuild_annotation()).json_schema()
    schema = schema.get("anyOf", [schema])[0]
    schema = schema.get("items") or schema.get("prefixItems", [schema])[0]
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


def page() -> str:
    lines = [
        "# Reference\n",
        "Written from the schemas by `python scripts/reference.py`. For a command's options, run it with `--help`.\n",
        "## Presets\n",
        "A preset is UTF-8 TOML. Pitches are MIDI numbers: 60 is middle C. The first choir is the one that answers or",
        "learns a cycle. `--set` reaches any key: `--set clock.tempo=90 --set choirs.marmoset.patch=bird`.\n",
        f"Keys: {', '.join(KEYS)}. Scales: {', '.join(f'`{name}`' for name in SCALES)}.",
        *tables(Preset),
        "\n## Venues\n",
        "A venue is UTF-8 TOML, named with `--venue`. [The technician's page](technician.md) has an example.",
        *tables(Venue),
        "\n## Controls\n",
        "Each works from the terminal's keys, MIDI, OSC and the page.\n",
        "| control | kind | keys | range | does |\n|---|---|---|---|---|",
    ]
    for control in CONTROLS.values():
        keys = " ".join(f"`{key}`" if key != " " else "space" for key in control.keys)
        keys = "`1` to `9`" if control.kind == "agent" else keys
        span = f"{control.low:g} to {control.high:g} {control.unit}" if control.kind in ("number", "agent") else ""
        lines.append(f"| `{control.name}` | {control.kind} | {keys} | {span.strip()} | {control.about} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
