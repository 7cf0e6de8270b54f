"""The catalogues are complete, safe to fill in, and compiled as they are written."""

import gettext
import re
import shutil
from pathlib import Path

import pytest
from babel.messages.pofile import read_po
from django.core.management import call_command

ROOT = Path(__file__).parents[2]
CATALOGUES = sorted(ROOT.glob("termloom/locale/*/LC_MESSAGES/*.po"))
SOURCES = "termloom kg curation mlpipeline patents templates static"
# Placeholders, and the markup and quotes that a template would not escape.
KEPT = re.compile(r"%\(\w+\)[sd]|%[sd%]|\{[^{}]*\}|<[^<>]*>|[<>{}\"]")

each_catalogue = pytest.mark.parametrize(
    "path", CATALOGUES, ids=lambda path: f"{path.parts[-3]}-{path.stem}"
)


def messages_in(path):
    with path.open("rb") as file:
        return [message for message in read_po(file) if message.id]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


@each_catalogue
def test_every_message_is_translated_with_its_placeholders_and_markup(path):
    wrong = [
        message.id
        for message in messages_in(path)
        for text in forms(message.string)
        if message.fuzzy
        or not text
        or set(KEPT.findall(text)) != set(KEPT.findall(forms(message.id)[-1]))
    ]
    assert wrong == []


@each_catalogue
def test_the_compiled_catalogue_is_not_stale(path):
    written = {}
    for message in messages_in(path):
        key = (f"{message.context}\x04" if message.context else "") + forms(message.id)[0]
        for number, text in enumerate(forms(message.string)):
            if text and not message.fuzzy:
                written[(key, number) if message.pluralizable else key] = text
    with path.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    del compiled[""]
    assert compiled == written, "run `make messages`"


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext")
@pytest.mark.parametrize("domain", ["django", "djangojs"])
def test_the_catalogues_list_exactly_the_marked_strings(domain, settings, tmp_path, monkeypatch):
    for folder in SOURCES.split():
        left_out = shutil.ignore_patterns("__pycache__", "locale")
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=left_out)
    monkeypatch.chdir(tmp_path)
    settings.LOCALE_PATHS = [tmp_path / "locale"]
    call_command("makemessages", locale=["en"], domain=domain, verbosity=0)

    def keys(*paths):
        return {(message.context, message.id) for path in paths for message in messages_in(path)}

    marked = keys(*tmp_path.glob("locale/en/*/*.po"))
    listed = [keys(path) for path in CATALOGUES if path.stem == domain]
    assert listed == [marked] * (len(settings.LANGUAGES) - 1), "run `make messages`"
