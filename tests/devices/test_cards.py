from types import SimpleNamespace

import pytest

from tests.jack import jack, until  # noqa: F401
from ttaudio.devices import alsa, cards, portaudio
from ttaudio.devices.names import matching
from ttaudio.devices.routes import Device, DeviceError

NAMES = ["HDA Intel: Analog (hw:0,0)", "Scarlett 2i2 USB: Audio (hw:2,0)", "sysdefault", "default", "Keys:MIDI 1 24:0"]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("scarlett", [1]),
        ("default", [3]),
        ("Scarlett 2i2 USB: Audio (hw:1,0)", [1]),
        ("Keys:MIDI 1 20:0", [4]),
        ("hw:", [0, 1]),
        ("Motu", []),
    ],
)
def test_a_name_is_found_by_part_and_whatever_its_number(wanted, found):
    assert matching(wanted, NAMES) == found


def test_twin_cards_are_told_apart_by_their_numbers():
    assert matching("USB Audio (hw:2,0)", ["USB Audio (hw:1,0)", "USB Audio (hw:2,0)"]) == [1]


def listed(*names, system="ALSA", latency=0.01):
    """As PortAudio would, each with two outputs."""
    facts = {"max_output_channels": 2, "default_samplerate": 48_000, "default_low_output_latency": latency}
    systems = list(dict.fromkeys(each := [system] * len(names) if isinstance(system, str) else system))
    devices = [{"name": name, "index": n, "hostapi": systems.index(each[n])} | facts for n, name in enumerate(names)]
    systems = [{"name": name, "default_output_device": each.index(name)} for name in systems]
    return cards.told_apart(portaudio.devices_among(devices, systems, "output"))


@pytest.fixture
def proc(tmp_path, monkeypatch):
    """Writes the kernel's list of USB cards, given their sockets from card 1 on."""
    monkeypatch.setattr(alsa, "PROC", tmp_path)
    (tmp_path / "asound").mkdir()
    card = " {} [Device         ]: USB-Audio - Duo USB\n     Acme Duo USB at usb-0000:00:14.0-{}, full speed\n"
    return lambda *sockets: (tmp_path / "asound/cards").write_text(
        "".join(card.format(number, socket) for number, socket in enumerate(sockets, 1))
    )


@pytest.mark.parametrize("chosen", range(3))
def test_the_name_that_is_kept_finds_the_same_output_after_the_cards_are_renumbered(chosen):
    before = listed("sof-hda-dsp: - (hw:0,0)", "sof-hda-dsp: - (hw:0,3)", "Scarlett: Audio (hw:1,0)")
    after = listed("sof-hda-dsp: - (hw:1,0)", "sof-hda-dsp: - (hw:1,3)", "Scarlett: Audio (hw:0,0)")
    assert cards.choose(cards.name_to_keep(before[chosen], before), after, "output") == after[chosen]


def test_a_missing_output_is_not_replaced_by_the_same_cards_hdmi():
    with pytest.raises(DeviceError, match="No audio output"):
        cards.choose("sof-hda-dsp: - (hw:0,0)", listed("sof-hda-dsp: - (hw:0,3)"), "output")


def test_twins_are_known_by_their_sockets_whatever_their_numbers(proc):
    twins = "Duo USB: Audio (hw:1,0)", "Duo USB: Audio (hw:2,0)"
    proc(3, 4)
    kept = cards.name_to_keep(listed(*twins)[1], listed(*twins))
    proc(4, 3)
    assert cards.choose(kept, listed(*twins), "output").handle == 0
    proc(4)
    assert cards.choose(kept, listed(twins[0]), "output").handle == 0
    proc(3)
    with pytest.raises(DeviceError, match="No audio output"):
        cards.choose(kept, listed(twins[0]), "output")


def test_twins_on_a_mac_are_numbered():
    twins = listed("Duo", "Duo", system="Core Audio")
    assert [cards.choose(cards.name_to_keep(twin, twins), twins, "output").handle for twin in twins] == [0, 1]


def test_windows_has_each_card_once_by_its_whole_name():
    name = "Speakers (Focusrite Scarlett 2i2 USB Audio)"
    systems = ["MME", "Windows DirectSound", "Windows WASAPI", "Windows WDM-KS"]
    (card,) = listed(name[:31], name, name, "Speakers (Scarlett wave)", system=systems)
    assert (card.name, card.handle, card.default) == (name, 2, True)


def test_part_of_a_name_means_the_desktops_card_before_its_other_names():
    names = ("desktop", "Scarlett Stereo"), ("ALSA", "Scarlett: Audio (hw:1,0)"), ("JACK Audio", "Scarlett Stereo")
    devices = cards.told_apart([Device(name=name, system=system, channels=2, rate=0) for system, name in names])
    wishes = "scarlett", "Scarlett: Audio", "jack", "pulse"
    assert [devices.index(cards.choose(wanted, devices, "output")) for wanted in wishes] == [0, 1, 2, 0]


def test_a_busy_card_is_called_busy_and_its_user_named(proc, tmp_path, monkeypatch):
    proc(3)
    files = {"pcm0p/info": "name: USB Audio\n", "pcm0p/sub0/status": "state: RUNNING\nowner_pid   : 77\n"}
    for name, text in (files | {"../../77/comm": "ardour\n"}).items():
        (path := tmp_path / "asound/card1" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.setattr(portaudio, "portaudio_devices", lambda _: [])
    monkeypatch.setattr(cards, "_desktop", lambda: ("", {"output": []}))
    for wanted in "Duo USB: Audio", None:
        with pytest.raises(DeviceError, match="ardour is using"):
            cards.find_device(wanted, "output")


def test_a_latency_of_a_day_is_not_believed():
    day = 2**32 / 48_000
    assert listed("system", latency=day)[0].latency == 0
    assert portaudio.latencies(SimpleNamespace(latency=(day, 0.02)), 0.005) == (0.005, 0.02)


def test_devices_lists_the_card_and_the_midi_ports(cli, jack):  # noqa: F811
    jack.client("jack_midi_dump", "synth")
    until(lambda: "synth:input" in jack.ports())
    listed = cli("devices", "--report").stdout
    assert all(fact in listed for fact in ("PortAudio V", "pyo 1.", "Python 3.", f"JACK_DEFAULT_SERVER={jack.name}"))
    assert "system  (2 channels, 48000 Hz" in listed
    assert "synth:input" in listed


@pytest.mark.parametrize(
    ("module", "error", "remedy"),
    [
        ("sounddevice", "OSError", "libportaudio2"),
        ("sounddevice", "Exception('PulseAudio_Initialize: Can not connect')", "enable-linger"),
        ("rtmidi", "ImportError", "ttaudio[midi]"),
    ],
)
def test_a_missing_library_gives_its_remedy(cli, tmp_path, module, error, remedy):
    (tmp_path / f"{module}.py").write_text(f"raise {error}")
    assert remedy in cli("devices").stdout
