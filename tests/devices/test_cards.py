import pytest

from tests.jack import jack, until  # noqa: F401
from ttaudio.devices.cards import matching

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


def test_devices_lists_the_card_and_the_midi_ports(cli, jack):  # noqa: F811
    jack.client("jack_midi_dump", "synth")
    until(lambda: "synth:input" in jack.ports())
    listed = cli("devices").stdout
    assert "system  (2 channels, 48000 Hz" in listed
    assert "synth:input" in listed


@pytest.mark.parametrize(
    ("module", "error", "remedy"),
    [("sounddevice", "OSError", "libportaudio2"), ("rtmidi", "ImportError", "ttaudio[midi]")],
)
def test_a_missing_library_gives_its_remedy(cli, tmp_path, module, error, remedy):
    (tmp_path / f"{module}.py").write_text(f"raise {error}")
    assert remedy in cli("devices").stdout
