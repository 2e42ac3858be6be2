"""The cards of a Linux desktop, by the names in its sound settings. PipeWire and PulseAudio answer alike."""

from ttaudio.devices.routes import DESKTOP, Device, Direction

PLACEHOLDER = "auto_null"  # the "Dummy Output" that a server makes when it has no card


def desktop_devices() -> tuple[str, dict[Direction, list[Device]]]:
    """The server's name and its devices. With no server, both are empty."""
    found: dict[Direction, list[Device]] = {"output": [], "input": []}
    try:
        import pulsectl
    except (ImportError, OSError):  # not Linux, or no libpulse
        return "", found
    try:
        with pulsectl.Pulse("ttaudio", connect=False) as pulse:
            pulse.connect()  # given a timeout, it waits out all of it even when the server answers
            server, sinks, sources = pulse.server_info(), pulse.sink_list(), pulse.source_list()
    except (pulsectl.PulseError, pulsectl.PulseDisconnected):
        return "", found
    found["output"] = _devices(sinks, server.default_sink_name)
    found["input"] = _devices(sources, server.default_source_name)
    return f"{server.server_name} {server.server_version}", found


def _devices(listed: list, default: str) -> list[Device]:
    return [
        Device(
            name=each.description,
            channels=each.channel_count,
            rate=0,
            system=DESKTOP,
            handle=each.name,
            place=each.proplist.get("device.bus_path", each.name),
            default=each.name == default,
            layout=tuple(each.channel_list),
            remixes=True,
            only_by_name=bool(getattr(each, "monitor_of_sink_name", None)),
        )
        for each in listed
        if not each.name.startswith(PLACEHOLDER)
    ]
