import re
from pathlib import Path

import pytest

from scripts.reference import PAGE, page

ROOT = Path(__file__).parents[1]


def test_the_reference_is_that_of_the_schemas():
    assert PAGE.read_text(encoding="utf-8") == page(), "run: python scripts/reference.py"


def anchors(document):
    headings = re.findall(r"^#+ (.*)", document.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("document", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name)
def test_links_lead_somewhere(document):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", document.read_text(encoding="utf-8")):
        target = document.parent / name if name else document
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_examples_for_researchers_run():
    text = (ROOT / "docs" / "research.md").read_text(encoding="utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    assert names["trace"].calls.any() and names["take"].audio.any() and names["partner"].findings()
