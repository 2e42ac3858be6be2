"""The steps of a soundcheck, as the user sees them."""

import os
import sys
from contextlib import ExitStack, closing

from rich.live import Live
from rich.text import Text

from ttaudio.devices.cards import PAGE, input_route, output_route
from ttaudio.devices.routes import NoSoundCard, Route
from ttaudio.errors import UserError
from ttaudio.gallery.soundcheck import sweep
from ttaudio.gallery.soundcheck.findings import Findings, directions
from ttaudio.gallery.soundcheck.probe import Probe, Stalled
from ttaudio.live.borrowed_microphone import borrowed_microphone
from ttaudio.live.health import DEAD_MICROPHONE
from ttaudio.settings.venue import Venue

SWEEP_DB = -18
MOMENT = 0.05  # seconds
BREATH = 0.7  # seconds between a loudspeaker's name and its sweep
METER_DB, METER_WIDTH = 72, 36


def check_room(venue: Venue, seconds: float) -> tuple[Route, Route | None, float | None]:
    """Returns the output, the microphone and the round trip. The person has `seconds` to play."""
    if venue.audio.output == PAGE:
        raise UserError("A soundcheck needs a sound card, and the page is none. Name one with --device.")
    output = output_route(venue.audio, venue.space)
    microphone = _microphone(venue, output)
    print(f"Output: {output.name}, {output.rate} Hz, blocks of {venue.audio.block}")
    findings = Findings()
    with ExitStack() as stack:
        deliveries = None
        if microphone and not microphone.shares_stream(output):
            deliveries = stack.enter_context(borrowed_microphone(venue.audio, output.rate))
        probe = stack.enter_context(closing(Probe(output, microphone, venue.audio.block, deliveries)))
        try:
            if microphone:
                _show_level(probe, microphone, findings, seconds)
                if findings.dead:
                    print(f"  {DEAD_MICROPHONE} Unless it hears the sweeps, only your ears can check them.")
            _name_loudspeakers(probe, venue, output, findings)
        except Stalled as error:
            print(f"ttaudio: {error}", file=sys.stderr, flush=True)
            os._exit(1)  # an ordinary exit would close the stream
    if microphone is None:
        print("\nNo microphone was found, so nothing was measured.")
    elif findings.dead:
        raise UserError(DEAD_MICROPHONE)
    else:
        findings.dropouts = probe.dropouts
        _report(findings)
    return output, microphone, findings.round_trip


def _microphone(venue: Venue, output: Route) -> Route | None:
    try:
        return input_route(venue.audio, output.rate)
    except NoSoundCard:
        if venue.audio.input is not None:
            raise
        return None


def _show_level(probe: Probe, microphone: Route, findings: Findings, seconds: float) -> None:
    print(f"Microphone: {microphone.name}, input {', '.join(map(str, microphone.channels))}")
    print(f"\nPlay or sing as you will in the piece, with pauses, for {seconds:g} s.", flush=True)
    with Live(transient=True) as meter:
        for _ in range(max(1, round(seconds / MOMENT))):
            level = findings.note_playing(probe.record(MOMENT))
            filled = round(METER_WIDTH * min(max(1 + level / METER_DB, 0), 1))
            meter.update(Text(f"  [{'#' * filled:{METER_WIDTH}}] {_level(level)}"))
    for column, channel in enumerate(microphone.channels):
        levels = [row[column] for row in findings.levels]
        span = " to ".join(dict.fromkeys(map(_level, (min(levels), max(levels)))))
        print(f"  Input {channel}: {span}")


def _name_loudspeakers(probe: Probe, venue: Venue, output: Route, findings: Findings) -> None:
    space = venue.space
    if space.count != len(output.channels):
        space = space.model_copy(update={"channels": len(output.channels)})
    sound = sweep.sweep(output.rate, min(SWEEP_DB, venue.ceiling))
    print("\nNow keep quiet, and check that each pair of sweeps comes from the right place.")
    for index, (direction, channel) in enumerate(zip(directions(space), output.channels, strict=True)):
        print(f"  Loudspeaker {index + 1}, {direction}, on output {channel}", end="", flush=True)
        probe.record(BREATH)
        recorded = probe.play(sound, index, len(sound) / output.rate + sweep.TAIL)
        if not recorded.size:
            print()
            continue
        findings.note_peak(recorded)
        arrivals = filter(None, (sweep.arrival(sound, column, output.rate) for column in recorded.T))
        best = max(arrivals, key=lambda arrival: arrival.bleed, default=None)
        findings.arrivals.append(best)
        print(f": back after {1000 * best.delay:.1f} ms, at {round(best.bleed):+} dB" if best else ": not heard")


def _report(findings: Findings) -> None:
    print(f"\nRoom: {_level(findings.room)}")
    if findings.player is not None:
        print(f"Playing: {_level(findings.player)}")
    if findings.round_trip is not None and findings.bleed is not None:
        print(f"Round trip: {1000 * findings.round_trip:.1f} ms\nBleed: {round(findings.bleed):+} dB")
    advice = findings.advice()
    print("\nTo fix:" if advice else "\nNothing to fix.", *advice, sep="\n  - ")


def _level(decibels: float) -> str:
    return f"{decibels:.0f} dBFS" if decibels > sweep.SILENCE_DB else "silent"
