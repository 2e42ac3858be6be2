from typing import Annotated

import typer


def devices(
    report: Annotated[
        bool, typer.Option("--report", help="Add what a bug report needs: versions and settings.")
    ] = False,
) -> None:
    """List the sound cards, microphones and MIDI ports."""
    from ttaudio.cli.inventory import inventory

    for heading, lines in inventory(report=report):
        print(f"{heading}:", *lines, sep="\n  ")
