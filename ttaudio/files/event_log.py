"""The event log: JSON Lines."""

import json
from typing import Any


def event_line(event: dict[str, Any]) -> str:
    return json.dumps(event, ensure_ascii=False, allow_nan=False) + "\n"
