import re
from pathlib import Path

import pytest

from scripts.reference import PAGE, page

ROOT = Path(__file__).parents[1]


def test_the_reference_is_that_of_the_schemas():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python scripts/reference.py"


@pytest.mark.parametrize("document", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name)
def test_links_lead_somewhere(document):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", document.read_text(encoding="utf-8"))
    assert [link for link in links if not (document.parent / link).exists()] == []
