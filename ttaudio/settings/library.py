"""Finding a preset by name or path, and applying the command line's changes to it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from ttaudio.errors import UserError
from ttaudio.paths import shipped
from ttaudio.settings.preset import MAX_AGENTS, VERSION, Preset
from ttaudio.settings.schema import Setting, override, read_toml, validate


def user_folder(kind: str) -> Path:
    """The user's own `presets` or `patches`."""
    return user_config_path("ttaudio") / kind


def preset_paths() -> dict[str, Path]:
    """Every preset that has a name. The user's own hide shipped ones."""
    folders = shipped("presets"), user_folder("presets")
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def find_preset(name: str | Path) -> Path:
    named = preset_paths()
    if str(name) in named:
        return named[str(name)]
    if Path(name).exists():
        return Path(name)
    raise UserError(f"There is no preset or file called {str(name)!r}. Give a path, or one of: {', '.join(named)}.")


def load_preset(
    name: str | Path | Mapping[str, Any] | Preset = "forest",
    *,
    agents: int | None = None,
    settings: Iterable[Setting] = (),
) -> Preset:
    """By name or path, or from a preset's tables, whose files are then found from the working directory."""
    origin: object = "The preset"
    if isinstance(name, Preset):
        preset = name
    elif isinstance(name, Mapping):
        preset = validate(Preset, {"version": VERSION, **name}, origin)
    else:
        origin = path = find_preset(name)
        preset = validate(Preset, read_toml(path), path).placed(name=path.stem, folder=path.resolve().parent)
    if settings := list(settings):
        origin = f"{origin} with --set"
        data = preset.model_dump(mode="json")
        override(data, settings)
        preset = validate(Preset, data, origin).placed(name=preset.name, folder=preset.folder)
    for setting, file in preset.file_names.items():
        try:
            preset.scale(file) if setting.endswith(".scale") else preset.files(file)
        except UserError as error:
            raise UserError(f"{origin}: {setting}: {error}") from error
    return preset if agents is None else _resized(preset, agents)


def _resized(preset: Preset, agents: int) -> Preset:
    """Share the agents among the choirs in the preset's proportions. With too few, the last choirs go."""
    if not 1 <= agents <= MAX_AGENTS:
        raise UserError(f"{agents} agents is outside 1 to {MAX_AGENTS}. Try {preset.agents}.")
    sizes = dict.fromkeys(list(preset.choirs)[:agents], 1)
    for _ in range(agents - len(sizes)):
        sizes[min(sizes, key=lambda name: (sizes[name] + 0.5) / preset.choirs[name].agents)] += 1
    choirs = {name: preset.choirs[name].model_copy(update={"agents": size}) for name, size in sizes.items()}
    sections = tuple(section.among(sizes) for section in preset.sections)
    return preset.model_copy(update={"choirs": choirs, "sections": sections})
