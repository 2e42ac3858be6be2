"""Names of cards and MIDI ports: which one a user means, and what stays of a name from one boot to the next."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

CARD_NUMBER = re.compile(r"(?<=\(hw:)\d+(?=,\d+\))")
CLIENT_NUMBER = re.compile(r" \d+:\d+(?=( #\d+)?$)")
HARDWARE = re.compile(r" \(hw:\d*,\d+\)")


def lasting_name(name: str) -> str:
    """Without ALSA's card or client number. A card's device number lasts, and tells its loudspeakers from its HDMI."""
    return CLIENT_NUMBER.sub("", CARD_NUMBER.sub("", name))


def numbered(names: Sequence[str]) -> list[str]:
    """A name's second bearer gets ` #2`, and so on."""
    seen: Counter[str] = Counter()
    told_apart = []
    for name in names:
        seen[lasting_name(name)] += 1
        told_apart.append(name if (count := seen[lasting_name(name)]) == 1 else f"{name} #{count}")
    return told_apart


def matching(wanted: str, names: Sequence[str]) -> list[int]:
    """Which names are meant: whole ones before parts of one, and with their numbers before without."""
    wanted = wanted.casefold()
    lasting = lasting_name(wanted)
    tests: list[Callable[[str], bool]] = [
        lambda name: name == wanted,
        lambda name: lasting_name(name) == lasting,
        lambda name: HARDWARE.sub("", lasting_name(name)) == lasting,
        lambda name: wanted in name,
        lambda name: lasting in lasting_name(name),
    ]
    for test in tests:
        if found := [index for index, name in enumerate(names) if test(name.casefold())]:
            return found
    return []
