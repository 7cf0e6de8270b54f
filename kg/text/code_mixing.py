"""Chinese text with Latin names in it, as patents have it: spellings, OCR slips and glosses."""

import re
from collections.abc import Container, Iterator

from kg.text.keys import HAN, PUNCTUATION
from kg.text.spans import Span

# Each character maps to one character, so offsets stay the document's.
NARROWED = PUNCTUATION | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
HAS_HAN = re.compile(f"[{HAN}]")
_SPACE_IN_LATIN = re.compile(rf"(?<=[^\W{HAN}])[ \u00a0](?=[^\W{HAN}])")
_LATIN_NAME = r"[A-Za-zα-ωΑ-Ω][A-Za-z0-9α-ωΑ-Ω'/+_ -]{0,78}[A-Za-z0-9α-ωΑ-Ω+]"
_GLOSS = re.compile(
    rf"(?:(?<=[{HAN}])|(?<=[{HAN}]\w)|(?<=[{HAN}][\w-]\w))[ -]?\( ?"
    rf"({_LATIN_NAME})(?: ?[,;] ?(?:简称|缩写)?为?({_LATIN_NAME}))? ?\)"
)
# Words that say what a symbol names, and add nothing to the name.
GENE_WORDS, PROTEIN_WORDS = ("基因",), ("蛋白质", "蛋白", "多肽")
_CLASSIFIED = re.compile(rf"([^{HAN}]{{2,}}?)[ -]?({'|'.join(GENE_WORDS + PROTEIN_WORDS)})")
_SLIPS = str.maketrans("lIΙO", "1110")


def as_in_patents(text: str) -> str:
    """Narrow letters, and a hyphen for a space between Latin words, as OCR'd patents have."""
    return _SPACE_IN_LATIN.sub("-", text.translate(NARROWED))


def symbol_of(text: str, words: Container[str] = GENE_WORDS + PROTEIN_WORDS) -> str:
    """'BRCA1' for 'BRCA1基因', or else the text itself."""
    match = _CLASSIFIED.fullmatch(text := text.translate(NARROWED))
    return match[1] if match and match[2] in words else text


def slip_key(text: str) -> str:
    """Equal for symbols that OCR confuses: BRCA1, BRCAl and BRCAI, but not BRCA2 or BRCAL."""
    return re.sub("[ _-]", "", symbol_of(text)).translate(_SLIPS).upper().translate(_SLIPS)


def glosses(text: str) -> Iterator[tuple[int, Span]]:
    """Where a Chinese name ends, and each Latin name in the brackets after it."""
    for match in _GLOSS.finditer(text.translate(NARROWED)):
        yield from ((match.start(), Span(*match.span(n))) for n in (1, 2) if match[n])
