"""`play`, `gallery` and `service` take the same options."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ttaudio.cli import live_options as live
from ttaudio.cli import options
from ttaudio.errors import UserError

if TYPE_CHECKING:
    from ttaudio.live.plan import Plan


Act = Callable[["Plan", dict[str, Any]], None]


def live_command(*, unattended: bool) -> Callable[[Act], Callable[..., None]]:
    """Makes a command of a function that takes the plan and the page's options."""
    return lambda act: _command(act, unattended)


def _command(act: Act, unattended: bool) -> Callable[..., None]:
    def command(
        preset: options.Preset = "forest",
        device: live.Device = None,
        outputs: live.Outputs = None,
        mic: live.Mic = None,
        inputs: live.Inputs = None,
        rate: options.Rate = None,
        block: live.Block = None,
        midi: live.Midi = None,
        midi_out: live.MidiOut = None,
        learn: live.Learn = None,
        clock_in: live.ClockIn = False,
        clock_out: live.ClockOut = False,
        link: live.Link = False,
        link_start_stop: live.LinkStartStop = False,
        osc_out: live.OscOut = None,
        osc_in: live.OscIn = None,
        osc_allow: live.OscAllow = None,
        record: live.Record = None,
        record_inputs: live.RecordInputs = False,
        wait: live.Wait = False,
        following: live.Next = None,
        watch: live.Watch = False,
        port: live.Port = None,
        host: live.Host = "127.0.0.1",
        token: live.Token = None,
        certificate: live.Certificate = None,
        certificate_key: live.CertificateKey = None,
        qr: live.Qr = False,
        duration: options.Duration = None,
        seed: options.Seed = None,
        agents: options.Agents = None,
        no_learning: options.NoLearning = False,
        events: options.Events = None,
        memory: options.Memory = None,
        state: live.State = None,
        venue: options.Venue = None,
        settings: options.Set = None,
        patches: options.Patches = None,
    ) -> None:
        from ttaudio.live.plan import Plan, state_folder
        from ttaudio.settings.library import load_preset
        from ttaudio.settings.venue import local_venue

        given = {
            "--device": device,
            "--outputs": outputs,
            "--mic": mic,
            "--inputs": inputs,
            "--rate": rate,
            "--block": block,
            "--midi": midi,
            "--midi-out": midi_out,
            "--clock-in": clock_in,
            "--clock-out": clock_out,
            "--link": link,
            "--link-start-stop": link_start_stop,
            "--osc-out": osc_out,
            "--osc-in": osc_in,
            "--osc-allow": osc_allow,
        }
        place = local_venue(venue, live.venue_changes(given))
        if place.audio.input is None and inputs:
            raise UserError("--inputs chooses the microphone's channels. Add --mic to open it.")
        if place.midi.input is None and (learn or place.midi.clock_in):
            raise UserError("--learn and --clock-in need a MIDI input. Add --midi.")
        if place.midi.output is None and place.midi.clock_out:
            raise UserError("--clock-out needs a MIDI output. Add --midi-out.")
        if place.osc.input is None and osc_allow:
            raise UserError("--osc-allow names who may send OSC. Add --osc-in to receive it.")
        if link_start_stop and not place.link:
            raise UserError("--link-start-stop shares start and stop through Link. Add --link to join it.")
        if place.link and place.midi.clock_in:
            raise UserError("The agents can follow only one clock. Choose --link or --clock-in.")
        if certificate_key and not certificate:
            raise UserError("--certificate-key is the key to a certificate. Add --certificate.")
        plan = Plan(
            preset=load_preset(preset, agents=agents, settings=settings or ()),
            set_list=_set_list(preset, following),
            listed=bool(following),
            agents=agents,
            settings=tuple(settings or ()),
            watch=watch,
            state=state or state_folder(),
            venue=place,
            venue_path=venue,
            seed=options.or_new(seed),
            duration=duration,
            learning=not no_learning,
            patch_folders=(patches,) if patches else (),
            unattended=unattended,
            wait=wait,
            learn=tuple(map(_lesson, learn or ())),
            events=events,
            memory=memory,
            record=record,
            record_inputs=record_inputs,
        )
        plan.check()
        page: dict[str, Any] = {"host": host, "port": port, "token": token, "qr": qr}
        page |= {"certificate": certificate, "key": certificate_key}
        with _hinting_at_order(preset, mic, midi, midi_out):
            act(plan, page)

    command.__name__, command.__doc__ = act.__name__, act.__doc__
    return command


@contextmanager
def _hinting_at_order(preset: str, *devices: str | None) -> Iterator[None]:
    """`play --mic duet` asks for a microphone called duet, and there are such."""
    from ttaudio.settings.library import preset_paths

    try:
        yield
    except UserError as error:
        for name in filter(None, devices):
            if name != preset and repr(name) in str(error) and (name in preset_paths() or name.endswith(".toml")):
                raise UserError(f"{error} If you meant the preset, put {name} before the options.") from error
        raise


def _set_list(first: str, following: list[str] | None) -> tuple[str, ...]:
    from ttaudio.settings.library import preset_paths

    names = list(preset_paths())
    at = names.index(first) if first in names else -1
    return first, *(following or (*names[at + 1 :], *names[: max(at, 0)]))


def _lesson(text: str) -> tuple[str, float | None, str | None]:
    """`pause`, `mute=3`, `piece:duet` or `manner:bells=converse`."""
    from ttaudio.controls import CONTROLS, checked

    words, equals, value = text.partition("=")
    name, _, target = words.partition(":")
    if name in CONTROLS and CONTROLS[name].target and equals and not target:
        if CONTROLS[name].kind != "trigger":
            raise UserError(f"--learn {text} does not name a choir. Write it like --learn {name}:bells={value}.")
        return name, None, value
    if equals and name in CONTROLS and CONTROLS[name].choices and not value.isdecimal():
        return name, checked(name, value), target
    try:
        return name, float(value) if equals else None, target or None
    except ValueError as error:
        raise UserError(f"--learn {text} has no number after its =. Write it like --learn mute=3.") from error
