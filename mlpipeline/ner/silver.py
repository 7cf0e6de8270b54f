"""Silver labels: a dictionary's matches, made to fit how Chinese patents write names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from kg.text.code_mixing import GENE_WORDS, HAS_HAN, NARROWED, PROTEIN_WORDS, glosses, slip_key
from kg.text.dictionary import Dictionary
from kg.text.keys import term_key
from kg.text.spans import Span
from kg.types.scheme import UNTYPED
from mlpipeline.ner.cleaning import ACRONYM, is_everyday_word, seed_fault

GENE, PROTEIN, DISEASE = "Gene", "Protein", "Disease or Syndrome"
SHORTEST_SYMBOL = 3
_ENDINGS = dict.fromkeys(GENE_WORDS, GENE) | dict.fromkeys(
    [*PROTEIN_WORDS, "单克隆抗体", "抗体", "抗原", "受体", "拮抗剂", "激酶", "酶"], PROTEIN
)
_ENDING = re.compile(f"-?({'|'.join(_ENDINGS)})")
_DISEASE_ENDINGS = ("癌", "瘤", "病", "症", "炎", "综合征", "损伤", "衰竭", "增生", "感染")
_DEFINING = _ENDINGS | dict.fromkeys(_DISEASE_ENDINGS, DISEASE)
# Words of two characters, and adjectives, are mostly everyday ones.
_VAGUE = re.compile(".[^癌]|.*的")
# By convention, dapD is the gene of the protein DapD.
_BACTERIAL_GENE = re.compile("[a-z]{3}[A-Z]")
_SYMBOL = re.compile(
    r"(?<![A-Za-z0-9-])[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9α-ω]{1,3})?(?![A-Za-z0-9])"
)

Names = Mapping[str, Sequence[str]]  # each key's types


def names_from(entries: Iterable[tuple[str, Sequence[str]]]) -> dict[str, list[str]]:
    """Without single characters, bare numbers and common words."""
    names: dict[str, list[str]] = {}
    for text, types in entries:
        if seed_fault(text) in ("", ACRONYM):
            own = names.setdefault(term_key(text), [])
            own += [type_ for type_ in types if type_ not in own]
    return names


class Silver:
    def __init__(self, names: Names) -> None:
        self.names, self.dictionary = names, Dictionary(names, hyphens_are_spaces=True)
        self.symbols = {slip_key(key) for key, types in names.items() if {GENE, PROTEIN} & {*types}}

    def plain(self, text: str) -> list[Span]:
        found = (Span(a, b, self.names[key][0]) for a, b, key in self.dictionary.match(text))
        return [span for span in found if span.label != UNTYPED]

    def labels(self, text: str) -> list[Span]:
        """Text that is not Chinese gets the plain matches."""
        if not HAS_HAN.search(text):
            return self.plain(text)
        text = text.translate(NARROWED)
        named = [span for span in self.plain(text) if HAS_HAN.search(text, span.start, span.end)]
        named = [span for span in named if not _VAGUE.fullmatch(text, span.start, span.end)]
        taken = {place for span in named for place in range(span.start, span.end)}
        symbols = (s for s in self._symbols(text, named) if taken.isdisjoint(range(*s[:2])))
        return sorted([*named, *symbols])

    def _symbols(self, text: str, named: Sequence[Span]) -> Iterable[Span]:
        places: dict[str, list[Span]] = defaultdict(list)
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for match in _SYMBOL.finditer(text):
            key, (start, end) = slip_key(match[0]), match.span()
            label = GENE if _BACTERIAL_GENE.fullmatch(match[0]) else ""
            if ending := _ENDING.match(text, end):
                start, end = start - (text[start - 1 : start] == "抗"), ending.end()
                votes[key][_ENDINGS[ending[1]]] += not label
                label = _ENDINGS[ending[1]]
            if len(key) >= SHORTEST_SYMBOL and not is_everyday_word(match[0].lower()):
                places[key].append(Span(start, end, label))
        type_ending_at = {span.end: span.label for span in named}
        defined: dict[str, str] = {}
        for end, gloss in glosses(text):
            implied = next((t for word, t in _DEFINING.items() if text.endswith(word, 0, end)), "")
            defined.setdefault(
                slip_key(text[gloss.start : gloss.end]), type_ending_at.get(end, implied)
            )
        for key, own in places.items():
            is_numbered = any(map(str.isdigit, text[own[0].start : own[0].end]))
            usual = defined.get(key) or next(iter(dict((+votes[key]).most_common(1))), "")
            if not usual and key in self.symbols and key not in defined:
                usual = GENE if is_numbered and len(key) > SHORTEST_SYMBOL else ""
            yield from (s._replace(label=s.label or usual) for s in own if s.label or usual)
