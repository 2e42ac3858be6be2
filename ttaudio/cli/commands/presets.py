from pathlib import Path
from typing import Annotated

import typer


def presets(
    name: Annotated[str | None, typer.Argument(metavar="PRESET", help="A preset to print, or to copy.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="Copy it here.")] = None,
) -> None:
    """List the presets and patches, or copy a preset for editing."""
    from ttaudio.agents.manners import ignored_settings
    from ttaudio.errors import UserError
    from ttaudio.files.output_checks import refuse_misnamed, refuse_outputs
    from ttaudio.paths import replacing
    from ttaudio.settings.copies import copy_files
    from ttaudio.settings.library import find_preset, load_preset, preset_paths, user_folder
    from ttaudio.sound.patches import patch_names

    if name is None:
        if output:
            raise UserError(f"Say which preset to copy, as in: ttaudio presets forest -o {output}")
        for known in preset_paths():
            try:
                typer.echo(f"{known:11} {load_preset(known).about}")
            except UserError as error:
                typer.echo(f"{known:11} {error}")
        typer.echo(f"\nCopy one with: ttaudio presets forest -o mine.toml\nYours go in {user_folder('presets')}")
        typer.echo(f"\nPatches: {', '.join(patch_names([user_folder('patches')]))}")
        return
    refuse_outputs([output])
    refuse_misnamed({".toml": output})
    preset = load_preset(name)
    for sentence in ignored_settings(preset):
        typer.echo(sentence, err=True)
    text = find_preset(name).read_bytes()
    if output is None:
        typer.echo(text, nl=False)
    elif output.is_file():
        raise UserError(f"{output} already exists. Choose another name.")
    else:
        with replacing(output) as draft:
            copy_files(preset, output.parent)
            draft.write_bytes(text)
        typer.echo(f"Wrote {output}. Hear it with: ttaudio play {output}", err=True)
