"""How long a sound takes from the engine, through the room, and back to the engine's ears."""

from ttaudio.devices.drift import MICROPHONE_BLOCK, RESAMPLING, bridge_delay
from ttaudio.devices.routes import Route
from ttaudio.settings.venue import Venue


def measured(venue: Venue) -> float:
    """What `soundcheck` found, or 0 if that was at another block size."""
    return venue.round_trip if venue.round_trip_block in (None, venue.audio.block) else 0


def stale_notice(venue: Venue) -> str | None:
    if measured(venue) == venue.round_trip:
        return None
    return (
        f"The round trip was measured with blocks of {venue.round_trip_block}, so it is only estimated now. "
        f"Run `ttaudio soundcheck --block {venue.audio.block}`."
    )


def separate_latency(microphone: Route | None, output: Route, block: int, output_latency: float) -> float:
    """Of a microphone that is not in the card's stream. It is not open yet, and may not even be there."""
    rate = microphone.rate if microphone else output.rate
    # A sound server tells nothing beforehand, but it runs both directions with much the same period.
    period = (microphone and microphone.device.latency) or output_latency
    return bridge_delay(block / output.rate, max(period, min(block, MICROPHONE_BLOCK) / rate)) + RESAMPLING / rate
