"""Tries ttaudio on computers that we do not have, from an x86-64 Debian 12. See docs/installing.md.

    python -m scripts.emulate source arm windows

Each takes some minutes the first time. What it downloads is kept in --folder.
"""

import argparse
import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

import aiohttp
import numpy as np
import psutil
import soundfile
from platformdirs import user_cache_path
from pythonosc.udp_client import SimpleUDPClient

from tests.show import free_port, read_events

ROOT = Path(__file__).resolve().parents[1]
NEEDED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
PYO = next(line for line in NEEDED if line.startswith("pyo"))
RENDER = "render", "forest", "--duration", "10", "--seed", "1"
ARM_PACKAGES = "python3-dev", "libstdc++6", "portaudio19-dev", "libportmidi-dev", "liblo-dev", "libsndfile1-dev"
PATIENCE = 120  # seconds; an emulator is slow to start


def run(*words: object, **options) -> None:
    subprocess.run(list(map(str, words)), check=True, **options)


def require(*programs: str) -> None:
    if missing := [name for name in programs if not shutil.which(name)]:
        sys.exit(f"Missing: {', '.join(missing)}. docs/installing.md says which packages have them.")


def tools(folder: Path) -> Path:
    """uv, which can install for another system, and setuptools."""
    programs = folder / "tools" / "bin"
    if not (programs / "uv").exists():
        run(sys.executable, "-m", "venv", programs.parent)
        run(programs / "pip", "install", "--quiet", "--upgrade", "uv", "setuptools")
    return programs


def install(folder: Path, target: Path, system: str, python: str, *wanted: object) -> None:
    elsewhere = "--target", target, "--python-platform", system, "--python-version", python
    run(
        tools(folder) / "uv",
        "pip",
        "install",
        "--quiet",
        "--system-certs",
        "--python",
        sys.executable,
        *elsewhere,
        *wanted,
    )


def compare(folder: Path, name: str, ttaudio: list, **options) -> None:
    """A render there against one here."""
    for each, command, settings in (name, ttaudio, options), ("here", [sys.executable, "-m", "ttaudio"], {}):
        outputs = "-o", f"{each}.wav", "--events", f"{each}.jsonl"
        run(*command, *RENDER, *outputs, cwd=folder, input=b"", stdout=subprocess.PIPE, **settings)
    theirs, ours = (soundfile.read(folder / f"{each}.wav")[0] for each in (name, "here"))
    calls = [
        [(call["time"], call["member"]) for call in read_events(folder / f"{each}.jsonl", "call")]
        for each in (name, "here")
    ]
    assert calls[0] == calls[1] != [], "the calls differ"
    apart = np.sqrt(np.mean((theirs - ours) ** 2) / np.mean(ours**2))
    assert apart < 0.05, f"the sound differs by {apart:.0%}"
    print(f"{name}: the same {len(calls[0])} calls as here, and sound that differs by {apart:.1e} of its level")


def source(folder: Path) -> None:
    """`./run` in a fresh copy, with a pip that is told of no wheel for pyo, as on a Pi."""
    copy = folder / "source"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)
    if not (pip := copy / ".venv/bin/pip").exists():
        run(sys.executable, "-m", "venv", copy / ".venv")
        real = pip.rename(pip.with_name("real-pip"))
        refusal = "echo 'ERROR: No matching distribution found for pyo'; exit 1"
        pip.write_text(f'#!/bin/sh\ncase "$*" in *only-binary*) {refusal};; esac\nexec "{real}" "$@" --no-binary pyo\n')
        pip.chmod(0o755)
    compare(folder, "source", [copy / "run"])


def arm(folder: Path) -> None:
    """Debian's own Python for 64-bit ARM, as on a Raspberry Pi. Only the compiler is not emulated."""
    require("qemu-aarch64-static", "aarch64-linux-gnu-gcc")
    system, packages, wheels = folder / "arm", folder / "arm-packages", folder / "arm-wheels"
    python = ["qemu-aarch64-static", "-L", system, system / "usr/bin/python3.11"]
    env = os.environ | {"PYTHONHOME": str(system / "usr"), "PYTHONPATH": f"{packages}:{ROOT}"}
    if not system.exists():
        unpack_debian_for_arm(folder / "apt", system)
    if not wheels.exists():
        install(folder, packages, "aarch64-manylinux_2_36", "3.11", "setuptools")
        download = "download", "--quiet", "--no-deps", "--no-binary", "pyo", "--no-build-isolation"
        run(tools(folder) / "pip", *download, "--dest", folder, PYO)
        with tarfile.open(archive := next(folder.glob("pyo-*.tar.gz"))) as sources:
            sources.extractall(folder, filter="data")
        flags = {
            "CPPFLAGS": f"-idirafter {system}/usr/include",
            "LDFLAGS": f"-L/usr/aarch64-linux-gnu/lib -L{system}/usr/lib/aarch64-linux-gnu",
        }
        built = folder / archive.name.removesuffix(".tar.gz")
        run(*python, "setup.py", "--quiet", "bdist_wheel", "--dist-dir", wheels, cwd=built, env=env | flags)
    shutil.unpack_archive(next(wheels.glob("*.whl")), packages, "zip")
    install(folder, packages, "aarch64-manylinux_2_36", "3.11", *(line for line in NEEDED if line != PYO))
    compare(folder, "arm", [*python, "-m", "ttaudio"], env=env)


def unpack_debian_for_arm(state: Path, system: Path) -> None:
    """With lists of its own, so that this computer's packages are left as they are."""
    for name in "lists/partial", "archives/partial":
        (state / name).mkdir(parents=True, exist_ok=True)
    (state / "status").touch()
    settings = {
        **dict.fromkeys(("APT::Architecture", "APT::Architectures"), "arm64"),
        **dict.fromkeys(("Dir::State", "Dir::Cache"), state),
        "Dir::State::status": state / "status",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update")
    run(*apt, "install", "--download-only", "--no-install-recommends", *ARM_PACKAGES)
    for package in state.glob("archives/*.deb"):
        run("dpkg-deb", "--extract", package, system)


def windows(folder: Path) -> None:
    require("wine", "micromamba", "x86_64-w64-mingw32-gcc")
    python = folder / "windows"
    if not python.exists():
        run("micromamba", "create", "-qy", "-p", python, "--platform", "win-64", "-c", "conda-forge", "python=3.11")
        # Wine 8 lacks this library, which packages written in Rust ask for.
        (folder / "random.def").write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        run("x86_64-w64-mingw32-gcc", "-shared", "-o", python / "bcryptprimitives.dll", folder / "random.def")
    install(folder, python / "Lib/site-packages", "windows", "3.11", "--reinstall-package", "ttaudio", ROOT)
    env = os.environ | {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
    }
    ttaudio = ["wine", str(python / "python.exe"), "-m", "ttaudio"]
    try:
        compare(folder, "windows", ttaudio, env=env, stderr=subprocess.STDOUT)
        asyncio.run(perform(ttaudio, env, folder))
    finally:
        subprocess.run(["wineserver", "-k"], env=env)  # everything under this prefix, and nothing else


async def perform(ttaudio: list[str], env: dict[str, str], folder: Path) -> None:
    """`play` sounds on the page, takes OSC, recovers from a killed engine, and ends when asked."""
    port, osc_port = free_port(), free_port(socket.SOCK_DGRAM)
    words = map(str, ("play", "forest", "--device", "page", "--block", 1024, "--port", port, "--osc-in", osc_port))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    play = subprocess.Popen([*ttaudio, *words], env=env, cwd=folder, text=True, **pipes)
    while "The page is at" not in (line := play.stdout.readline()):
        assert line, "play ended"
        print(line, end="")
    osc = SimpleUDPClient("127.0.0.1", osc_port)
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}") as session, session.ws_connect("/live") as page:

        async def until(what: str, wanted: Callable[[str | bytes], object]) -> None:
            began = time.monotonic()
            async with asyncio.timeout(PATIENCE):
                while not wanted((await page.receive()).data):
                    assert not page.closed, play.stdout.read()
            print(f"windows: {what} after {time.monotonic() - began:.1f} s")

        def sound(data: str | bytes) -> bool:
            return isinstance(data, bytes) and np.frombuffer(data[-1000:], "<i2").max() > 100

        def says(text: str) -> Callable[[str | bytes], bool]:
            return lambda data: isinstance(data, str) and text in json.dumps(json.loads(data))

        await page.send_json({"type": "listen", "on": True})
        await until("sound on the page", sound)
        osc.send_message("/ttaudio/call", [67, 0.8, 0.5])
        await until("a call by OSC was heard as a person's", says('"human": true'))
        engine(env["WINEPREFIX"]).kill()
        await until("a killed engine was noticed", says('"restarts": 1'))
        await until("sound again", sound)
        osc.send_message("/ttaudio/end", [])
    assert play.wait(PATIENCE) == 0, play.stdout.read()
    print("windows: the piece was ended by OSC, and play left with status 0")


def engine(prefix: str) -> psutil.Process:
    """Wine detaches a program's children, so ours is known by its prefix."""
    for process in psutil.process_iter(["cmdline"]):
        words = " ".join(process.info["cmdline"] or ())
        if "python.exe -P -m ttaudio.live.engine_process" in words and process.environ().get("WINEPREFIX") == prefix:
            return process
    sys.exit("No engine is running under Wine.")


if __name__ == "__main__":
    trials = {trial.__name__: trial for trial in (source, arm, windows)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="+", choices=trials)
    parser.add_argument("--folder", type=Path, default=user_cache_path("ttaudio-emulators"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.trials:
        trials[name](arguments.folder.resolve())
