import json

import pytest

from ttaudio import UserError
from ttaudio.files.memory import LaterMemoryError, read_memory, write_memory

LEARNED = {"agents": {"é-1": {"weights": [0.1, -14.0]}}}


def test_a_memory_returns_whole(tmp_path):
    write_memory(tmp_path / "m.json", LEARNED)
    assert read_memory(tmp_path / "m.json") == LEARNED


@pytest.mark.parametrize("damage", [lambda t: t[:-9], lambda t: t.replace("0.1", "0.7"), lambda t: "", lambda t: "[1]"])
def test_damage_is_noticed(tmp_path, damage):
    path = tmp_path / "m.json"
    write_memory(path, LEARNED)
    path.write_text(damage(path.read_text()))
    with pytest.raises(UserError, match="damaged"):
        read_memory(path)


def test_a_later_version_is_not_called_damaged(tmp_path):
    path = tmp_path / "m.json"
    path.write_text(json.dumps({"format": "ttaudio memory", "version": 3}))
    with pytest.raises(LaterMemoryError):
        read_memory(path)
