"""No template shows text that is not marked for translation."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from django.template.base import Lexer, TokenType

TEMPLATES = Path(__file__).parents[2] / "templates"
# The same in every language. Elsewhere, say so with translate="no".
NAMES = re.compile(r"Termloom|Label Studio|SHA-256|SHA256SUMS|manifest\.json|CSV|GraphML|STRING")
SHOWN_ATTRIBUTES = {"title", "placeholder", "aria-label", "alt", "label", "hx-confirm"}
VERBATIM = {"code", "kbd", "pre", "script"}
TRANSLATED = "§"
LITERAL = r"""(?P<quote>["'])(?P<text>.*?)(?P=quote)"""
# The filters that put English into a page: a wording, a plural's ending, a month's name.
WORDING = re.compile(rf"\|(?:default|default_if_none|yesno):{LITERAL}")
GRAMMAR = re.compile(r"""\|(pluralize|date:["'][^"']*[MFDlN])""")
# Tags that hand a string on to be shown. A name or a path has no capital and no space.
HANDING_ON = {"include", "with", "nav_link", "firstof"}


def as_shown(source):
    """The HTML with a template's own words left in, and all that it looks up taken out."""
    is_skipped = False
    for token in Lexer(source).tokenize():
        if token.token_type == TokenType.TEXT:
            yield "" if is_skipped else token.contents
        elif token.token_type != TokenType.COMMENT:
            name, code = token.contents.split()[0], re.sub(rf"_\({LITERAL}\)", "", token.contents)
            if name.removeprefix("end") in ("blocktranslate", "comment"):
                is_skipped = not name.startswith("end")
            words = [found["text"] for found in WORDING.finditer(code)]
            words += ["English grammar"] * len(GRAMMAR.findall(code))
            if name in HANDING_ON:
                literals = (found["text"] for found in re.finditer(LITERAL, code))
                words += [text for text in literals if re.search("[A-Z ]", text)]
            if name in ("translate", "blocktranslate") or re.search(
                r"\|(word|relation_name)", code
            ):
                words.append(TRANSLATED)
            yield " ".join(["", *words, ""])


class Unmarked(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.found, self.verbatim, self.sends_its_text = [], "", False
        self.feed("".join(as_shown(source)))
        self.close()

    def check(self, text):
        if not self.verbatim and re.search("[A-Za-z]{2}", NAMES.sub("", text)):
            self.found.append(" ".join(text.split()))

    def handle_starttag(self, tag, attrs):
        if not self.verbatim and (tag in VERBATIM or ("translate", "no") in attrs):
            self.verbatim = tag
        self.sends_its_text = tag == "option" and "value" not in dict(attrs)
        for name, value in attrs:
            if name in SHOWN_ATTRIBUTES:
                self.check(value or "")
        if tag == "input":  # It has no end tag.
            self.handle_endtag(tag)

    def handle_endtag(self, tag):
        self.verbatim, self.sends_its_text = "" if tag == self.verbatim else self.verbatim, False

    def handle_data(self, data):
        self.check(data)
        if self.sends_its_text and TRANSLATED in data:
            self.found.append("a translated option without a value")


def test_no_template_has_unmarked_text():
    names = (path.relative_to(TEMPLATES) for path in sorted(TEMPLATES.rglob("*.html")))
    unmarked = [
        f"{name}: {text}"
        for name in names
        for text in Unmarked((TEMPLATES / name).read_text()).found
    ]
    assert not unmarked, "\n".join(unmarked)


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("<p>{% if a %}Yes{% else %}{{ b }}{% endif %}</p>", 1),
        ('<input placeholder="Name" aria-label="Name of {{ a }}" class="wide">', 2),
        ('<td>{{ a|default:"never" }}</td><td>{{ a|date:"j M" }}</td><td>{{ a|pluralize }}', 3),
        ('{% include "a.html" with title="Two words" %}', 1),
        ("<option>{{ a|word }}</option>", 1),
        ('<p title="{% translate "Name" %}">{{ a|default:_("never") }} <code>run</code></p>', 0),
        ('{% blocktranslate %}See <a href="{{ a }}">this</a>{% endblocktranslate %}{# Why #}', 0),
        ('<b translate="no">BRCA1</b> <i class="{{ a|yesno:"good,bad" }}">gene</i>', 1),
    ],
)
def test_unmarked_text_is_noticed(source, count):
    assert len(Unmarked(source).found) == count
