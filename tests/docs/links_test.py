"""The manual's links, and the headers that it names, lead somewhere."""

import re
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
MANUAL = sorted((TOP / "docs").glob("*.md"))
PAGES = [TOP / "README.md", TOP / "CHANGELOG.md", *MANUAL]


def prose(page):
    return re.sub(r"^```.*?^```|<!--.*?-->", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Those that stay inside the project."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_links_to_every_page():
    assert {f"docs/{page.name}" for page in MANUAL} <= set(links(TOP / "README.md"))


def test_the_headers_of_the_reference_exist():
    headers = re.findall(r"`([\w/]+\.hpp)`", prose(TOP / "docs/api.md"))
    assert headers
    assert [header for header in headers if not (TOP / "include/onnxlite" / header).is_file()] == []
