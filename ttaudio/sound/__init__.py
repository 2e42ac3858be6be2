"""Calls become samples: the voice pool, space and the limiter."""

import os

os.environ.setdefault("PYO_GUI_WX", "0")  # or importing pyo prints advice about wxPython
