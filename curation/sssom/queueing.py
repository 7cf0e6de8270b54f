"""Imported pairs in a version's synonym queue."""

import json
from collections.abc import Collection

from curation import asking, queue
from curation.models import ImportedMapping, Judgement, ReviewItem, Status
from kg import database
from kg.graph import store
from kg.models import GraphVersion

PAIRS_PER_BATCH = 50


def ask_imported_pairs(version: int, subjects: Collection[str] | None = None) -> None:
    """Give a version the imported pairs that its queue lacks, or those of them in `subjects`."""
    for chunk in database.chunks(_lacking(version, subjects), PAIRS_PER_BATCH):
        with store.graph_lock():
            # Looked up again, since an import may have been withdrawn meanwhile.
            asking.ask(version, _lacking(version, chunk).values())
        database.let_others_write()


def _lacking(version: int, subjects: Collection[str] | None) -> dict[str, ReviewItem]:
    # With `mode = 'review'`, SQLite would prefer that index to the subject's.
    rows = database.select(
        f"""SELECT p.subject, p.left_id, p.right_id, p.chance, p.reason, t.language,
        s.types, z.types FROM curation_importedmapping p JOIN kg_term t ON t.id = p.left_id
        JOIN kg_membership a ON a.version_id = :version AND a.term_id = p.left_id
        JOIN kg_membership b ON b.version_id = :version AND b.term_id = p.right_id
        LEFT JOIN kg_conceptstate s ON s.version_id = :version AND s.concept_id = a.concept_id
        LEFT JOIN kg_conceptstate z ON z.version_id = :version AND z.concept_id = b.concept_id
        WHERE p.mode <> 'decisions' {"" if subjects is None else "AND p.subject IN :subjects"}
        AND NOT EXISTS (SELECT 1 FROM curation_reviewitem i
            WHERE i.version_id = :version AND i.subject = p.subject)""",
        version=version,
        subjects=list(subjects or ()),
    )
    return {
        subject: asking.question(
            chance,
            queue_id=queue.PAIRS,
            subject=subject,
            left_id=left,
            right_id=right,
            band=ReviewItem.Band.IMPORTED,
            language=language,
            left_type=_first(left_types),
            right_type=_first(right_types),
            reason=reason,
        )
        for subject, left, right, chance, reason, language, left_types, right_types in rows
    }


def _first(types: str | None) -> str:
    return next(iter(json.loads(types or "[]")), "")


def stop_asking(subjects: Collection[str]) -> None:
    """Under the graph lock. A pair stays if another import has it, or an answer waits on it."""
    wanted = ImportedMapping.objects.filter(subject__in=subjects).exclude(mode="decisions")
    waiting = Judgement.objects.filter(subject__in=subjects, decisions__status=Status.WAITING)
    kept = {*wanted.values_list("subject", flat=True), *waiting.values_list("subject", flat=True)}
    imported = ReviewItem.objects.filter(band=ReviewItem.Band.IMPORTED)
    for version in GraphVersion.objects.all():
        asking.stop_asking(imported.filter(version=version, subject__in=set(subjects) - kept))
