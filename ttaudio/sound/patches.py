"""Finding patches, loading them, and saying where one is broken."""

import ast
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import TYPE_CHECKING, Any

from ttaudio.errors import UserError
from ttaudio.paths import shipped

if TYPE_CHECKING:
    from ttaudio.sound.parts import Patch


def patch_paths(folders: Iterable[Path] = ()) -> dict[str, Path]:
    """A patch in a later folder hides one of the same name before it, shipped ones too."""
    files = (path for folder in (shipped("patches"), *folders) for path in sorted(Path(folder).glob("[!._]*.py")))
    return {path.stem: path for path in files}


def patch_names(folders: Iterable[Path] = ()) -> dict[str, str]:
    """Each patch's name and the first line of its docstring. No patch is run."""
    return {name: _description(path) for name, path in patch_paths(folders).items()}


def find_patch(name: str, folders: Iterable[Path] = ()) -> Path:
    paths = patch_paths(folders)
    if name not in paths:
        raise UserError(
            f"There is no patch called {name!r}. Use one of: {', '.join(paths)}; or `samples` for recordings."
        )
    return paths[name]


def load_patch(path: Path) -> type["Patch"]:
    from ttaudio.sound.parts import Patch  # listing the patches should not wait for pyo

    names: dict[str, Any] = {"__name__": __name__, "__file__": str(path)}
    with blaming(path):
        exec(_compiled(path.read_bytes(), path), names)
    found = [kind for kind in names.values() if isinstance(kind, type) and Patch in kind.__mro__[1:]]
    if not found:
        raise UserError(f"{path} has no patch in it. Define one like this: class Mine(Patch):")
    return found[-1]


@lru_cache(maxsize=64)
def _compiled(source: bytes, path: Path) -> CodeType:
    """A long render loads its patches for every stretch."""
    return compile(source, path, "exec")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Whatever a patch's code raises becomes a message with its file and line."""
    try:
        yield
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        cause = str(error).strip()
        if isinstance(error, SyntaxError):
            lines, cause = [error.lineno], error.msg
        place = f"{path}, line {lines[-1]}" if lines and lines[-1] else path
        raise UserError(f"{place}: {type(error).__name__}: {cause}. Mend the patch, or choose another.") from error


def _description(path: Path) -> str:
    try:
        with blaming(path):
            return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]
    except UserError as error:
        return f"Broken: {error}"
