"""Pairs and triplets for sentence-transformers, which takes every column but `label` as a text."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from curation.feedback.decisions import Record
from curation.models import Decision
from curation.verdicts import Verdict
from kg import database
from kg.annotated.records import Losses
from kg.graph import store
from kg.graph.members import Member, prominence
from kg.models import Term

POSITIVES_PER_ANCHOR = 3


def _terms(decision: Decision) -> tuple[Term, Term]:
    assert decision.right is not None
    return decision.left, decision.right


def training_pairs(decisions: Sequence[Decision], losses: Losses) -> Iterator[Record]:
    """Each pair of texts once. A model sees no senses, so texts that need them are left out."""
    labels: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for decision in decisions:
        texts = tuple(sorted(term.text for term in _terms(decision)))
        labels[texts].add(int(decision.verdict == Verdict.SAME))
    for (first, second), (label, *others) in labels.items():
        if others or first == second:
            losses["training pairs that only senses tell apart"] += 1
        else:
            yield {"sentence1": first, "sentence2": second, "label": label}


def _listed_with(version: int, terms: Collection[int]) -> dict[int, list[str]]:
    """Each term's synonyms by a vocabulary, less those that decisions have split off."""
    found = {}
    for chunk in database.chunks(terms, 500):
        coded = [m for m in store.load_members(version, terms=chunk).values() if m.codes]
        families: dict[int | None, list[Member]] = defaultdict(list)
        concepts = {member.concept for member in coded if member.concept}
        for member in sorted(
            store.load_members(version, concepts=concepts).values(), key=prominence
        ):
            families[member.concept].append(member)
        for member in coded:
            family = families[member.concept]
            found[member.term] = [m.text for m in family if any(c in member.codes for c in m.codes)]
    return found


def training_triplets(
    version: int, decisions: Sequence[Decision], losses: Losses
) -> Iterator[Record]:
    """The negative was decided. The positive was decided or is a vocabulary's, never a model's."""
    same: dict[int, list[str]] = defaultdict(list)
    apart: dict[frozenset[int], tuple[Term, Term]] = {}
    for decision in decisions:
        a, b = _terms(decision)
        if decision.verdict == Verdict.SAME:
            same[a.pk].append(b.text)
            same[b.pk].append(a.text)
        else:
            apart.setdefault(frozenset([a.pk, b.pk]), (a, b))
    listed = _listed_with(version, {term for pair in apart for term in pair})
    for a, b in apart.values():
        triplets = []
        for anchor, negative in ((a, b), (b, a)) if a.text != b.text else ():
            known = dict.fromkeys([*same[anchor.pk], *listed.get(anchor.pk, ())])
            positives = [text for text in known if text not in (a.text, b.text)]
            triplets += [
                {"anchor": anchor.text, "positive": text, "negative": negative.text}
                for text in positives[:POSITIVES_PER_ANCHOR]
            ]
        losses["negative pairs that make no triplet, for want of a known synonym"] += not triplets
        yield from triplets
