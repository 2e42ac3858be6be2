"""The event log: JSON Lines."""

import json
from typing import Any

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False).encode


def event_line(event: dict[str, Any]) -> str:
    return _encode(event) + "\n"
