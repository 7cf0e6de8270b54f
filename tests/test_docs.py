"""The manual's links lead somewhere, and its references list what the program has."""

import argparse
import re
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from curation import graph_export
from kg.annotated import reading, writing
from kg.readers import corpora, triples, vocabularies
from mlpipeline import tagging
from mlpipeline.stages import TITLES

pytestmark = pytest.mark.once

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
APPS = ("termloom", "kg", "curation", "mlpipeline", "patents")
COMMANDS = {name: app for name, app in get_commands().items() if app in APPS}


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def section(name, heading):
    return prose(ROOT / "docs" / name).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    readme = prose(PAGES[0])
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


def test_the_guide_to_extending_names_files_that_exist():
    paths = re.findall(r"`(\w+/[\w/.]*)`", prose(ROOT / "docs/extending.md"))
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


def synopses():
    rows = re.findall(r"(?m)^\| `([a-z_]+)([^|]*)\|", prose(ROOT / "docs/commands.md"))
    return dict(rows)


def test_the_reference_has_every_command_and_no_other():
    assert synopses().keys() == {*COMMANDS, "changepassword"}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_a_commands_options_and_no_others(name):
    parser = load_command_class(COMMANDS[name], name).create_parser("termloom", name)
    options = {
        action.option_strings[0]
        for action in parser._actions
        if action.option_strings and action.help != argparse.SUPPRESS
    }
    listed = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", synopses().get(name, ""))
    assert set(listed) == options - {"-h", "--json"}


@pytest.mark.parametrize(
    ("direction", "rows", "formats"),
    [
        ("In", "Documents|Patents", corpora.FORMATS),
        ("In", "Vocabularies", vocabularies.FORMATS),
        ("In", "Triples", triples.FORMATS),
        ("In", "Annotations", reading.FORMATS),
        ("Out", "Annotations", writing.FORMATS),
        ("Out", "The graph", graph_export.FORMATS),
        ("Out", "Tagged documents", tagging.FORMATS),
    ],
)
def test_every_format_is_listed(direction, rows, formats):
    cells = re.findall(rf"(?m)^\| \[(?:{rows})\].*", section("formats.md", direction))
    assert set(re.findall(r"`([\w-]+)`", "".join(cells))) == set(formats)


def test_every_stage_is_listed_in_order():
    assert re.findall(r"(?m)^\| `(\w+)`", section("pipeline.md", "Stages")) == list(TITLES)
