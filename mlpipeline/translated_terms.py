"""A run's translations as members of a version, and as questions."""

from collections.abc import Sequence

import polars as pl

from curation.translations.enqueueing import Question
from kg.graph import store
from kg.graph.members import Member
from kg.models import Membership
from mlpipeline.artifacts import Artifact


def add_translations(
    translation: Artifact, ids: Sequence[int], members: dict[int, Member]
) -> list[Question]:
    """A new text goes with the most frequent term that gave it. Each concept asks about it once."""
    kept = translation.table("translations").filter(pl.col("outcome").is_in(["new", "found"]))
    language = kept["language"][0] if len(kept) else ""
    terms = store.ensure_terms(((text, "") for text in kept["text"]), language)
    questions, asked = [], set[tuple[int, int | None]]()
    rows = kept.select("term", "text", "back", "cosine").rows()
    for term, (row, text, back, cosine) in zip(terms, rows, strict=True):
        source = members[ids[row]]
        origin = Membership.Origin.TRANSLATED.value
        new = Member(term, text, source.machine_group, origin, source=source.term)
        members.setdefault(term, new)
        if (term, source.machine_group) not in asked:
            asked.add((term, source.machine_group))
            questions.append(Question(source.term, term, language, back, cosine))
    return questions
