"""pyo, imported without the advice about windows that it prints on a Python that has no Tk."""

import os
from contextlib import redirect_stdout

os.environ.setdefault("PYO_GUI_WX", "0")  # wxPython is slow to import
with redirect_stdout(None):
    import pyo

__all__ = ["pyo"]
