"""Importing triples. They are kept as written, and matched with the terms of each version."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.utils.translation import gettext_noop

from kg import database, jobs
from kg.errors import UserError
from kg.graph import ledger, lookup, store
from kg.importing.batches import hidden_import, nothing_in, told
from kg.models import GraphVersion, Import, ImportedTriple, RelationType, Source, TripleEnd
from kg.readers import reports
from kg.readers.triples import read_triples
from kg.readers.triples.records import End, Triple
from kg.readers.vocabularies.entries import MAX_CODE_LENGTH
from kg.relations import editing, ends
from kg.relations.scheme import folded
from kg.text.keys import MAX_TERM_LENGTH

MOST_NEW_RELATIONS = 50


def sample_triples(files: list[str], name: str, **options: str) -> Iterator[Sequence[str]]:
    yield "Head", "Relation", "Tail"
    known = editing.wordings()
    for head, wording, tail in read_triples(files, **options):
        yield str(head), wording if folded(wording) in known else f"{wording} (new)", str(tail)


class _Relations:
    """A wording that is no relation yet becomes one."""

    def __init__(self, batch: Import) -> None:
        self.batch, self.known, self.new = batch, editing.wordings(), list[str]()

    def stored(self, triple: Triple) -> tuple[End, int, End]:
        head, wording, tail = triple
        if (key := folded(wording)) not in self.known:
            if len(self.new) == MOST_NEW_RELATIONS:
                raise UserError(
                    f"The files name over {MOST_NEW_RELATIONS} new relations, such as '{wording}'. "
                    "Check that the columns are head, relation and tail."
                )
            self.new.append(name := editing.checked_name(wording.replace("_", " ")))
            made = RelationType.objects.create(
                name=name, reverse=f"reverse {name}", added_by=self.batch
            )
            self.known |= {key: (made, False), folded(made.reverse): (made, True)}
        relation, is_reversed = self.known[key]
        if is_reversed or (relation.is_symmetric and tail < head):
            head, tail = tail, head
        return head, relation.pk, tail


def import_triples(
    reporter: jobs.Reporter, name: str, files: list[str], **options: str
) -> dict[str, Any]:
    read = 0
    with (
        reports.collecting() as report,
        hidden_import(reporter, Source.Kind.TRIPLES, name) as batch,
    ):
        relations = _Relations(batch)
        for chunk in database.chunks(filter(_fits, read_triples(files, **options))):
            batch.added += _store(batch, list(map(relations.stored, chunk)))
            read += len(chunk)
            reporter.progress(read, 0)
        if not read:
            reasons = ", ".join(f"{reason}: {count:,}" for reason, count in report.skipped.items())
            raise nothing_in(files, f"triples to keep ({reasons})" if reasons else "triples")
        reporter.step(gettext_noop("Matching concepts"))
        with jobs.lock("versions"):
            for version in GraphVersion.objects.values_list("pk", flat=True):
                ends.match_ends(version)
        database.refresh_statistics()
    result: dict[str, Any] = {"triples": read, "added": batch.added}
    result |= {"new_relations": relations.new} if relations.new else {}
    notes = [f"New relation types: {', '.join(relations.new)}."] if relations.new else []
    if live := store.live_version_id():
        own = ImportedTriple.objects.filter(added_by__source=batch.source_id)
        found = ends.matched(live, own).count()
        result |= {"matched": found, "unmatched": own.count() - found}
    else:
        notes.append("There is no graph yet. The first run will match the triples with concepts.")
    return result | ({"notes": notes} if notes else {}) | told(report)


def _fits(triple: Triple) -> bool:
    fits = all(len(str(end)) <= MAX_TERM_LENGTH for end in (triple.head, triple.tail))
    reports.skip("names that are too long", not fits)
    return fits


def _as_stored(written: Collection[End]) -> dict[End, End]:
    """One of our own concept ids is kept as its preferred term, which outlasts it."""
    own = {end.code for end in written if ledger.parse_curie(end.code)}
    states = lookup.by_id(store.live_version_id() or 0, own) if own else {}
    terms = {code: End(s.preferred.sense, s.preferred.text) for code, s in states.items()}
    found = {end: terms.get(end.code, end) for end in written}
    return {
        end: End(code if len(code) <= MAX_CODE_LENGTH else "", name)
        for end, (code, name) in found.items()
    }


def _end_ids(written: Collection[End]) -> dict[End, int]:
    stored = _as_stored(written)

    def known() -> dict[End, int]:
        rows = database.select(
            """SELECT code, name, id FROM kg_tripleend WHERE name IN :names
            UNION ALL SELECT code, name, id FROM kg_tripleend WHERE code IN :codes""",
            names={end.name for end in stored.values() if end.name},
            codes={end.code for end in stored.values() if not end.name},
        )
        return {End(code, name): pk for code, name, pk in rows}

    database.insert(TripleEnd, "code name", sorted(set(stored.values()) - known().keys()))
    ids = known()
    return {end: ids[own] for end, own in stored.items()}


def _store(batch: Import, triples: Sequence[tuple[End, int, End]]) -> int:
    ids = _end_ids({end for head, _, tail in triples for end in (head, tail)})
    wanted = dict.fromkeys((ids[head], relation, ids[tail]) for head, relation, tail in triples)
    known = database.select(
        """SELECT t.head_id, t.relation_id, t.tail_id
        FROM kg_importedtriple t CROSS JOIN kg_import i
        WHERE t.head_id IN :heads AND i.id = t.added_by_id AND i.source_id = :source""",
        heads={head for head, _, _ in wanted},
        source=batch.source_id,
    )
    stored = set(known)
    rows = [(*triple, batch.pk) for triple in wanted if triple not in stored]
    database.insert(ImportedTriple, "head_id relation_id tail_id added_by_id", rows)
    return len(rows)
