"""What curators decided, as training data."""

from collections import Counter
from pathlib import Path
from typing import Any

from django.utils.translation import gettext_noop

from curation.feedback import card, decisions, spans, synonyms
from curation.feedback.documents import Sieve
from curation.feedback.relation_examples import relation_examples
from curation.models import GoldSet
from curation.scope import WHOLE, Scope
from curation.sssom.exporting import write_sssom
from curation.verdicts import APART, Verdict
from kg import jobs
from kg.annotated.records import Losses
from kg.annotated.writing import file_name
from kg.exporting import replacing_files_in, write_jsonl
from kg.graph import store
from kg.models import Job
from kg.snapshots import reporting_snapshot
from termloom.accounts.access import require
from termloom.accounts.models import Role, User

DOWNLOAD_NAME = "feedback.zip"


def create_feedback_export(
    author: User | None = None, scope: Scope = WHOLE, **arguments: str
) -> Job:
    """The job still needs its `output`, unless that is given here."""
    if author:
        require(author, Role.CURATOR)
    title, limit = scope.titled("Export feedback"), scope.as_argument()
    return jobs.create("export", title, export_feedback, author, scope=limit, **arguments)


def export_feedback(reporter: jobs.Reporter, output: str, scope: Any = None) -> dict[str, Any]:
    sieve, losses, limit = Sieve(), Counter[str](), Scope(**scope or {})
    with replacing_files_in(Path(output)) as folder:
        reporter.step(gettext_noop("Writing gold spans"))
        gold, in_gold = (
            ([], set[int]()) if limit else _write_gold(folder, sieve, reporter.job.author, losses)
        )
        with reporting_snapshot(reporter) as step:
            step(gettext_noop("Writing decisions"))
            version = store.live_version_id() or 0
            chosen = decisions.standing(version, limit)
            pairs = list(decisions.each(chosen, Verdict.SAME, *APART))
            files = {
                "synonym_pairs": map(decisions.pair, pairs),
                "unsure_pairs": decisions.unsure_pairs(chosen, losses),
                "term_decisions": decisions.terms(chosen),
                "concept_decisions": decisions.concepts(chosen),
                "boundary_decisions": decisions.boundaries(chosen, sieve, losses),
                "translations": decisions.translations(chosen),
                "training_pairs": synonyms.training_pairs(pairs, losses),
                "training_triplets": synonyms.training_triplets(version, pairs, losses),
            }
            counts = {
                name: write_jsonl(folder / f"{name}.jsonl", own) for name, own in files.items()
            }
            counts["sssom"] = write_sssom(folder / "synonyms.sssom.tsv", pairs, losses)
            examples = relation_examples(
                chosen, version, sieve, step("Finding sentences for relations")
            )
            counts["relation_examples"] = write_jsonl(folder / "relation_examples.jsonl", examples)
            sentences = spans.decided_sentences(
                chosen, version, sieve, in_gold, step("Marking sentences")
            )
            counts["decided_spans"], origins = spans.write_spans(
                folder / "decided_spans", sentences, losses
            )
            losses.update({why: len(documents) for why, documents in sieve.withheld.items()})
            text = card.data_card(chosen, limit.described(), counts, origins, gold, +losses)
        (folder / _card_name(Path(output))).write_text(text, "utf-8", newline="")
    return {**counts, "gold_documents": len(in_gold), "left_out": dict(+losses)}


def _write_gold(
    folder: Path, sieve: Sieve, user: User | None, losses: Losses
) -> tuple[list[card.GoldPart], set[int]]:
    """The newest frozen version of each set, in files of its own, since sets differ in labels."""
    parts, documents, taken = [], set[int](), set[str]()
    for gold_set in GoldSet.objects.order_by("pk"):
        version = gold_set.versions.first()
        losses["gold sets that are not frozen"] += version is None
        if version and (records := spans.gold_documents(version, sieve, user)):
            stem = f"gold_spans_{file_name(gold_set.name, taken)}"
            count, origins = spans.write_spans(folder / stem, records.values(), losses)
            parts.append(card.GoldPart(stem, str(version), count, origins.total()))
            documents |= records.keys()
    return parts, documents


def _card_name(output: Path) -> str:
    """Tools look for the card in README.md, but it must not replace one that somebody wrote."""
    readme = output / "README.md"
    is_theirs = readme.is_file() and card.TITLE.encode() not in readme.read_bytes()
    return "DATA_CARD.md" if is_theirs else readme.name
