"""Every link of the manual leads somewhere, and every page and picture is linked."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def prose_of(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links():
    for page in PAGES:
        for link in re.findall(r"\]\(([^)]+)\)", prose_of(page)):
            if "://" not in link:
                file, _, anchor = link.partition("#")
                yield page, (page.parent / file).resolve() if file else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors_in(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked():
    linked = {target for page, target, _ in links() if target != page}
    assert [path.name for path in (ROOT / "docs").rglob("*.*") if path not in linked] == []
