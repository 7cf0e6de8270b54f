"""Who may see marks on a document. It goes by text, so it holds across sets and for copies.

Nobody sees any mark on a text that they have yet to finish or may still be handed, and nobody
is handed a text on which they have seen another person's marks.
"""

from collections.abc import Collection, Iterable

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext

from kg import database
from kg.graph import store
from kg.graph.mentions import Context
from kg.models import Document
from termloom.accounts.models import User

_PASSAGES = """SELECT own.text_hash FROM curation_passage p
    JOIN curation_golddocument g ON g.id = p.gold_document_id
    JOIN kg_document own ON own.id = g.document_id"""
_UNSEEN = """NOT EXISTS (SELECT 1 FROM curation_exposure e
    WHERE e.user_id = :user AND e.text_hash = own.text_hash)"""
_UNFINISHED = f"""{_PASSAGES} JOIN curation_rating t ON t.passage_id = p.id
    JOIN curation_rater r ON r.id = t.rater_id
    WHERE r.user_id = :user AND t.finished_at IS NULL AND (r.takes_work OR p.finished < p.needed)
    AND {_UNSEEN}"""
_MAY_BE_HANDED = f"""{_PASSAGES} JOIN curation_rater r ON r.gold_set_id = g.gold_set_id
    WHERE r.user_id = :user AND r.takes_work AND p.finished < p.needed
    AND NOT EXISTS (SELECT 1 FROM curation_rating t WHERE t.passage_id = p.id AND t.rater_id = r.id)
    AND {_UNSEEN}"""


def hidden_from(user: User | None, among: Collection[int] | None = None) -> set[int]:
    """Ids of the documents whose marks the user may not see. The command line has no user."""
    if user is None or (among is not None and not among):
        return set()
    if among is None:
        condition = f"d.text_hash IN ({_UNFINISHED} UNION {_MAY_BE_HANDED})"
    else:
        either = (
            f"EXISTS ({s} AND own.text_hash = d.text_hash)" for s in (_UNFINISHED, _MAY_BE_HANDED)
        )
        condition = f"d.id IN :among AND ({' OR '.join(either)})"
    sql = f"SELECT d.id FROM kg_document d WHERE {condition}"
    return {pk for (pk,) in database.select(sql, user=user.pk, among=among)}


def has_seen(user: int | None, document: Document) -> bool:
    """Other people's marks on its text."""
    sql = "SELECT 1 FROM curation_exposure WHERE user_id = :user AND text_hash = :hash"
    return bool(database.select(sql, user=user, hash=document.text_hash))


def visible_contexts(user: User, contexts: Collection[Context]) -> list[Context]:
    hidden = hidden_from(user, {context.document for context in contexts})
    return [context for context in contexts if context.document not in hidden]


def reveal(user: User | None, documents: Iterable[Document]) -> set[int]:
    """Call it before showing people's marks. Returns the ids of those that may be shown."""
    return reveal_ids(user, {document.pk for document in documents})


def reveal_ids(user: User | None, documents: Collection[int]) -> set[int]:
    """In short transactions, as an export may hold a whole set."""
    if user is None:
        return set(documents)
    allowed: set[int] = set()
    for chunk in database.chunks(sorted(documents)):
        if allowed:
            database.let_others_write()
        with store.graph_lock():
            shown = set(chunk) - hidden_from(user, chunk)
            database.execute(
                """INSERT INTO curation_exposure (user_id, text_hash)
                SELECT :user, text_hash FROM kg_document WHERE id IN :ids ON CONFLICT DO NOTHING""",
                user=user.pk,
                ids=shown,
            )
        allowed |= shown
    return allowed


def insist_on(user: User, document: Document) -> None:
    if not reveal(user, [document]):
        raise PermissionDenied(
            gettext("You are a rater of this document and have not finished it.")
        )
