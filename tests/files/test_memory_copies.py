import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from ttaudio.errors import UserError
from ttaudio.files.memory_copies import MemoryCopies
from ttaudio.live.disk import Disk
from ttaudio.live.health import Health
from ttaudio.live.supervisor import pause_after

KILLS = """
import itertools, os, psutil, random, signal, time
from pathlib import Path
from ttaudio.files.memory_copies import MemoryCopies
keeper = MemoryCopies(Path("memory.json"), unattended=True)
keeper.save({"weights": [0] * 5000})
random.seed(1)
seen = set()
for _ in range(60):
    began, begin = os.pipe()
    if not (writer := os.fork()):
        for number in itertools.count(random.randrange(10**6)):
            keeper.save({"weights": [number] * 5000})
            os.write(begin, b".")
    os.read(began, 1)
    time.sleep(random.uniform(0, 0.01))
    os.kill(writer, signal.SIGKILL)
    os.waitpid(writer, 0)
    weights = keeper.load()["weights"]
    assert weights == weights[:1] * 5000
    seen.add(weights[0])
assert len(seen) > 1
keeper.save({"weights": []})
"""


def test_killed_at_60_moments_it_always_has_a_whole_memory(tmp_path):
    subprocess.run([sys.executable, "-c", KILLS], cwd=tmp_path, check=True)
    assert sorted(path.name for path in tmp_path.glob("*memory*")) == ["memory.json", "memory.json.spare"]


def test_a_damaged_memory_is_set_aside_and_the_last_good_one_used(tmp_path):
    keeper = MemoryCopies(tmp_path / "memory.json", unattended=False)
    for damage in "one", "two":
        keeper.save({"weights": [1]})
        keeper.path.write_text(damage)
        assert keeper.load()["weights"] == [1]
    assert [path.read_text() for path in sorted(tmp_path.glob("*damaged*"))] == ["one", "two"]


def test_a_file_named_by_mistake_is_left_alone(tmp_path):
    (tmp_path / "song.wav").write_text("precious")
    with pytest.raises(UserError):
        MemoryCopies(tmp_path / "song.wav", unattended=False).load()
    assert (tmp_path / "song.wav").read_text() == "precious"


def test_a_full_disk_is_reported_until_it_has_room(tmp_path):
    async def write(path):
        disk = Disk(health.report)
        disk.write("the events", path.write_text, "a line")
        await disk.close()
        return health.status()["problems"]

    health = Health()
    assert "No space left" in asyncio.run(write(Path("/dev/full")))[0]
    assert asyncio.run(write(tmp_path / "events")) == []


def test_restarts_back_off_to_a_limit():
    assert [pause_after(failures) for failures in (1, 2, 3, 6, 10**6)] == [0, 0.25, 0.5, 4, 30]
