"""The manual's links lead somewhere, and it names every option that the program has."""

import re

from support import ROOT, anemo

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def links(page):
    """Each relative link as it is written, the file that it leads to, and its anchor."""
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield link, (page.parent / path).resolve() if path else page, anchor


def dead_links(page):
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


def test_no_link_is_dead():
    assert [(page.name, link) for page in PAGES for link in dead_links(page)] == []


def test_dead_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## A `b`.c\n```\n# d\n```\n[1](#a-bc) [2](page.md#d) ![3](e.png) [4](.)")
    assert dead_links(page) == ["page.md#d", "e.png"]


def test_a_link_leads_to_every_page_and_image():
    linked = {target for page in PAGES for _, target, _ in links(page) if target != page}
    assert set((ROOT / "docs").rglob("*.*")) - linked == set()


def test_every_command_and_option_is_named():
    manual = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"(?<![\w-])--\w[\w-]*", manual))
    commands = re.findall(r"(?m)^  (\w+) ", anemo("--help").stdout)
    assert "report" in commands
    for command in commands:
        assert f"anemo {command}" in manual
        options = set(re.findall(r"(?m)^  (?:-\w,|   ) (--\S+)", anemo(command, "--help").stdout))
        assert "--help" in options
        assert options - named == set(), command
