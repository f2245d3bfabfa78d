"""Every relative link in the documents leads to a file, and to a heading if it names one."""

import re

import pytest

from support.paths import ROOT

PAGES = sorted(
    page for folder in (".", "docs", "examples") for page in (ROOT / folder).glob("*.md")
)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub spells them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def resolves(link, page):
    name, _, anchor = link.partition("#")
    file = page.parent / name if name else page
    return file.exists() and (not anchor or anchor in anchors(file))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= {*links(ROOT / "README.md")}
