"""What presets and venues share: strict tables, and errors that name the file, the key and a value that works."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from ttaudio.errors import UserError

MAX_FILE_BYTES = 1_000_000
MOST_MISTAKES = 3
# Where pydantic's words are Python's.
PLAIN_CAUSES = {
    "string_pattern_mismatch": "it has a character that is not allowed here",
    "tuple_type": "it should be a list, in square brackets",
    "too_long": "it should have at most {max_length} values",
    "too_short": "it should have {min_length} or more values",
    "path_type": "it should be the name of a file",
    "model_type": "it should be a table",
    "dict_type": "it should be a table",
}


class Table(BaseModel):
    """A TOML table. Each field's docstring is its line in the reference."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


T = TypeVar("T", bound=Table)
Setting = str | tuple[str, Any]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_BYTES + 1)
        if len(text) > MAX_FILE_BYTES:
            raise UserError(f"{path} is over 1 MB, too large for a preset or venue. Check that it is the right file.")
        return tomllib.loads(text)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check its name and permissions.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f'{path} is not valid TOML: {error}. Write lines like name = 1.5 or name = "text", '
            "with straight quotes, ordinary spaces, and true or false in small letters. "
            "A table that repeats has double brackets: [[sections]]."
        ) from error


def override(data: dict[str, Any], settings: Iterable[Setting]) -> None:
    """Apply `--set` words such as `clock.tempo=90` and `sections.0.seconds=30`, or pairs of key and value.

    `data` must hold every table, so that a mistyped name cannot make a new one.
    """
    for setting in settings:
        try:
            dotted, value = _parsed(setting) if isinstance(setting, str) else setting
            *parents, last = dotted.split(".")
            table: Any = data
            for key in parents:
                if isinstance(table, dict) and key not in table:
                    venue = " A venue's settings go in its file; see --venue." if table is data else ""
                    raise UserError(f"--set {dotted}: there is no table {key!r}. Use: {', '.join(table)}.{venue}")
                table = table[int(key) if isinstance(table, list) else key]
            table[int(last) if isinstance(table, list) else last] = value
        except IndexError as error:
            raise UserError(f"--set {dotted} names no setting: that list has {len(table)}, counted from 0.") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise UserError(f"--set {setting} names no setting. Write it like --set clock.tempo=90.") from error


def _parsed(word: str) -> tuple[str, Any]:
    key, text = map(str.strip, word.split("=", 1))
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text  # the shell has already taken a word's quotes


def validate(schema: type[T], data: dict[str, Any], origin: object) -> T:
    try:
        return schema.model_validate(data)
    except ValidationError as failure:
        strangers = [key for key in data if key not in schema.model_fields]
        if len(strangers) > MOST_MISTAKES:
            kind = schema.__name__.lower()
            raise UserError(f"{origin} is not a {kind}: one has no {strangers[0]!r}. Name another file.") from failure
        errors = failure.errors()
        holders = {error["loc"][:-1] for error in errors}  # pydantic calls a list too short once its values are refused
        errors = [error for error in errors if error["type"] != "too_short" or error["loc"] not in holders]
        mistakes = dict.fromkeys(_explain(schema, error) for error in errors[:MOST_MISTAKES])
        raise UserError("\n".join(f"{origin}: {mistake}" for mistake in mistakes)) from failure


def table_in(annotation: Any) -> type[Table] | None:
    """The kind of table that a field holds, alone or in a list or dict."""
    if isinstance(annotation, type) and issubclass(annotation, Table):
        return annotation
    return next(filter(None, map(table_in, get_args(annotation))), None)


def example(field: FieldInfo) -> str | None:
    """A value that works, as TOML."""
    import tomlkit  # a render starts sooner without it

    value = field.examples[0] if field.examples else field.default
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update(value)
        return table.as_string()
    return tomlkit.item(value).as_string() if isinstance(value, str | int | float | list | tuple) else None


def _paths(schema: type[Table]) -> Iterator[str]:
    """The dotted name of every setting."""
    for name, field in schema.model_fields.items():
        if inner := table_in(field.annotation):
            holder = get_origin(field.annotation)
            between = ".NAME." if holder is dict else ".N." if holder is tuple else "."
            yield from (name + between + path for path in _paths(inner))
        else:
            yield name


def _explain(schema: type[Table], error: ErrorDetails) -> str:
    table, inner, name, field = schema, table_in(schema), "", None
    for part in error["loc"][: -1 if error["type"] == "extra_forbidden" else None]:
        if inner and part in inner.model_fields:
            table, name, field = inner, str(part), inner.model_fields[str(part)]
            inner = table_in(field.annotation)
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = list((inner or table).model_fields)
        stray = str(error["loc"][-1]).lower()
        close = [path for path in _paths(schema) if path.endswith(f".{stray}") and stray not in known]
        close = close or difflib.get_close_matches(stray, known, 1)
        remedy = f"Did you mean {' or '.join(close)}?" if close else f"Use: {', '.join(known)}."
        return f"{key} is not a setting. {remedy}"
    cause = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if error["type"] in PLAIN_CAUSES:
        cause = PLAIN_CAUSES[error["type"]].format_map(error.get("ctx", {}))
    if error["type"] == "missing":
        cause = f"{key} is missing"
    elif isinstance(error["input"], dict):
        cause = f"{key}: {cause}" if key else cause
    else:
        cause = f"{key} is {error['input']!r:.60}, but {cause[0].lower()}{cause[1:]}"
    choices = re.findall(r"\w+", error["msg"].partition("one of")[2]) or re.findall(r"'(\w+)'", error["msg"])
    if isinstance(error["input"], str) and (close := difflib.get_close_matches(error["input"], choices, 1, 0.75)):
        return f'{cause}. Did you mean "{close[0]}"?'
    works = example(field) if field and not inner else None
    return f"{cause}. Try {name} = {works}." if works else f"{cause}."
