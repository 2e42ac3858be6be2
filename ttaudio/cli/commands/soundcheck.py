from typing import Annotated

import typer

from ttaudio.cli import live_options, options


def soundcheck(
    device: live_options.Device = None,
    mic: live_options.Mic = None,
    inputs: live_options.Inputs = None,
    outputs: live_options.Outputs = None,
    block: live_options.Block = None,
    rate: options.Rate = None,
    venue: options.Venue = None,
    seconds: Annotated[float, typer.Option(min=1, max=600, metavar="N", help="How long the level is shown.")] = 8,
) -> None:
    """Test the loudspeakers and the microphone, and write the venue file."""
    from ttaudio.cli.soundchecking import check_room
    from ttaudio.devices.cards import list_devices, name_to_keep
    from ttaudio.files.output_checks import refuse_unwritable
    from ttaudio.settings.venue import default_venue_path, local_venue, update_venue

    path = venue or default_venue_path()
    if venue:
        refuse_unwritable(venue)
    changes = live_options.venue_changes(
        {"--device": device, "--mic": mic, "--inputs": inputs, "--outputs": outputs, "--block": block, "--rate": rate}
    )
    place = local_venue(path if path.exists() else None, changes)
    output, microphone, round_trip = check_room(place, seconds)
    if device:
        changes["audio.output"] = name_to_keep(output.device, list_devices("output"))
    if mic and microphone:
        changes["audio.input"] = name_to_keep(microphone.device, list_devices("input"))
    if round_trip is not None:
        changes |= {"round_trip": round(round_trip, 4), "round_trip_block": place.audio.block}
    elif place.round_trip and block:  # or the old figure would pass for one at the new size
        changes["round_trip_block"] = place.round_trip_block
    if not changes:
        print(f"\nThere is nothing to write to {path}.")
        return
    update_venue(path, changes)
    print(f"\nWrote {', '.join(changes)} to {path}.")
    if mic is not None:
        print("With this venue, `play` and `gallery` open the microphone.")
