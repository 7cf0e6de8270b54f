"""The stages that fit the translators to a glossary, and translate the terms."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from kg.graph.members import Member, summarise
from kg.text.code_mixing import HAS_HAN
from kg.text.keys import MAX_TERM_LENGTH, is_acronym, language_of, term_key
from mlpipeline.artifacts import Report
from mlpipeline.config import TranslationSettings
from mlpipeline.progress import Progress
from mlpipeline.stages import Context, tables
from mlpipeline.stages.text import scheme_of
from mlpipeline.synonyms.certain import Term, vocabulary_groups

FORWARD, BACK = tables.MODEL_FOLDER, "back-model"
# A round trip passes if it is as close as this share of synonyms is not; chemicals must be closer.
FARTHER_SYNONYMS, FARTHER_FOR_CHEMICALS = 0.5, 0.75
TERMS_AT_ONCE = 1000
FEWEST_SYNONYMS, MOST_SYNONYMS = 50, 2000


def _translators(own: TranslationSettings, folder: Path | None = None) -> list[Any]:
    from mlpipeline.translation.translator import Translator

    names: list[str | Path] = [own.model, own.back_model]
    names = [folder / FORWARD, folder / BACK] if folder else names
    prefixes = (own.prefix, own.back_prefix)
    return [Translator(n, "" if p == "-" else p) for n, p in zip(names, prefixes, strict=True)]


def _glossary(context: Context) -> Iterator[tuple[str, str]]:
    """The English and Chinese names of one id, and the pairs that curators called the same."""
    seeds = [Term(*row) for row in context.read("seeds").select("text", "sense", "codes").rows()]
    groups = [[seeds[row].text for row in own] for own in vocabulary_groups(seeds).groups()]
    groups += map(
        list, context.read("decisions").filter(verdict="same").select("left", "right").rows()
    )
    for texts in groups:
        english, chinese = ([t for t in texts if language_of(t) == own] for own in ("en", "zh"))
        yield from product(english[:1], chinese[:1])


def translator(context: Context) -> Report:
    settings, seed = context.settings.translation, context.settings.seed
    if not settings.steps:
        return {}
    if settings.language != "zh" or not (pairs := list(_glossary(context))):
        return {"note": "No vocabulary gives one id an English and a Chinese name to learn from."}
    (forward, back), losses = _translators(settings), list[float]()
    for model, own, folder in ((forward, pairs, FORWARD), (back, [p[::-1] for p in pairs], BACK)):
        losses += model.train(own, settings, seed, context.progress)
        model.save(context.output / folder)
    rows = ((text, label, False) for label, pair in enumerate(pairs) for text in pair)
    context.write("examples", tables.table(tables.EXAMPLES, rows))
    return {"glossary pairs": len(pairs), "steps": len(losses), "losses": losses}


@dataclass
class _RoundTrip:
    settings: TranslationSettings
    fitted: Path | None

    @cached_property
    def translators(self) -> list[Any]:
        return _translators(self.settings, self.fitted)

    def __call__(self, texts: Sequence[str], progress: Progress) -> list[tuple[str, str]]:
        (forward, back), beams = self.translators, self.settings.beams
        written = forward.translate(texts, beams, lambda done, total: progress(done, 2 * total))
        returned = back.translate(
            written, beams, lambda done, total: progress(total + done, 2 * total)
        )
        return list(zip(written, returned, strict=True))


class Original(NamedTuple):
    row: int
    text: str
    group: int
    type: str


def _originals(terms: pl.DataFrame, language: str) -> tuple[list[Original], int]:
    """The most frequent first. Also how many concepts a vocabulary names in the language."""
    groups: dict[int, list[Member]] = defaultdict(list)
    for row, term in enumerate(terms.iter_rows(named=True)):
        votes = {name: json.loads(term[name]) for name in ("type_votes", "listed_types")}
        about = term["text"], term["group"], term["origin"], term["count"]
        is_target = language_of(term["text"]) == language
        if term["origin"] != "ambiguous" and (is_target or not term["sense"]):
            groups[term["group"]].append(
                Member(row, *about, is_heading=term["is_heading"], **votes)
            )
    found, listed = [], 0
    for group, members in groups.items():
        if any(m.origin == "vocabulary" and language_of(m.text) == language for m in members):
            listed += 1
            continue
        type_ = next(iter(summarise(members).types), "")
        found += [
            ((-m.count, not m.is_heading, m.term), Original(m.term, m.text, group, type_))
            for m in members
            if language_of(m.text) == "en" and not is_acronym(m.text) and ", " not in m.text
        ]
    return [original for _, original in sorted(found)], listed


def _thresholds(context: Context, encode: Any) -> tuple[float, float]:
    own, examples = context.settings.translation, context.read("encoder", "examples")
    rows = examples.filter("held_out").select("label", "text").rows() if own.calibrate else []
    pairs = [(a[1], b[1]) for a, b in pairwise(rows) if a[0] == b[0]][:MOST_SYNONYMS]
    if len(pairs) < FEWEST_SYNONYMS:
        return own.threshold, own.chemical_threshold
    left, right = (encode(column) for column in zip(*pairs, strict=True))
    usual, strict = np.quantile(
        (left * right).sum(axis=1), [FARTHER_SYNONYMS, FARTHER_FOR_CHEMICALS]
    )
    return round(float(usual), 3), round(float(strict), 3)


def _rates(originals: Sequence[Original], kept: Sequence[bool]) -> list[dict[str, Any]]:
    """By type, the shares of the terms and of the concepts that have a translation."""
    by_type: dict[str, list[tuple[int, bool]]] = defaultdict(list)
    for original, is_kept in zip(originals, kept, strict=True):
        by_type[original.type].append((original.group, is_kept))
    return [
        {
            "type": type_,
            "terms": len(own),
            "term_rate": round(sum(is_kept for _, is_kept in own) / len(own), 3),
            "concept_rate": round(len({g for g, is_kept in own if is_kept}) / len(dict(own)), 3),
        }
        for type_, own in sorted(by_type.items(), key=lambda row: -len(row[1]))
    ]


def translation(context: Context) -> Report:
    from mlpipeline.synonyms.encoder import Encoder

    own = context.settings.translation
    terms = context.read("discovery", "terms").with_columns(context.read("grouping", "groups"))
    originals, listed = _originals(terms, own.language)
    originals, fitted = originals[: own.most], context.inputs["translator"]
    work = _RoundTrip(own, fitted.folder if "steps" in fitted.report else None)
    texts = [original.text for original in originals]
    trips = [trip for some in context.over_stretches(work, texts, TERMS_AT_ONCE) for trip in some]
    written, returned = ([trip[side] for trip in trips] for side in (0, 1))
    encode = Encoder(context.inputs["encoder"].folder / tables.MODEL_FOLDER).encode
    cosines = (encode(texts) * encode(returned)).sum(axis=1).tolist()
    (usual, strict), scheme = _thresholds(context, encode), scheme_of(context)
    known = {term_key(text) for text in terms["text"] if language_of(text) == own.language}
    rows, outcomes = [], Counter[str]()
    for original, text, again, cosine in zip(originals, written, returned, cosines, strict=True):
        least = strict if scheme.group(original.type) == "substance" else usual
        if cosine < least or not 0 < len(text) <= MAX_TERM_LENGTH:
            outcome = "dropped"
        elif term_key(text) == term_key(original.text):
            outcome = "unchanged"
        elif own.language == "zh" and (not HAS_HAN.search(text) or language_of(text) != "zh"):
            outcome = "dropped"
        else:
            outcome = "found" if term_key(text) in known else "new"
        outcomes[outcome] += 1
        rows.append((original.row, text, own.language, again, cosine, outcome))
    context.write("translations", tables.table(tables.TRANSLATIONS, rows))
    return {
        "terms translated": len(rows),
        "concepts that a glossary names": listed,
        "outcomes": dict(outcomes),
        "threshold": usual,
        "for chemicals": strict,
        "translation_rates": _rates(originals, [row[5] in ("new", "found") for row in rows]),
    }
