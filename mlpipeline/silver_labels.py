"""Scores silver labels against a gold set, before anyone trains on them."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation.gold import labels, marked, versions
from curation.models import GoldSet, GoldVersion
from kg import jobs
from kg.errors import UserError
from kg.models import Job
from kg.text.spans import Span, scores_by_label
from kg.types.editing import current_scheme
from mlpipeline import sources
from mlpipeline.choices import offered
from mlpipeline.ner.silver import Silver, names_from
from termloom.accounts.models import User

KIND = "silver"


def create_scoring(
    gold_set: GoldSet,
    vocabularies: Sequence[int],
    gold_sets: Sequence[int],
    author: User | None = None,
) -> Job:
    """The dictionary is made of `vocabularies`, and of the entities of other `gold_sets`."""
    known = offered()
    others = known["gold_sets"].keys() - {gold_set.pk}
    if not {*vocabularies} <= known["vocabularies"].keys() or not {*gold_sets} <= others:
        raise UserError(_("Choose among the vocabularies and the other frozen gold sets."))
    if not (vocabularies or gold_sets):
        raise UserError(_("Choose at least one vocabulary or gold set."))
    version = versions.freeze(author, gold_set)
    given = {"vocabularies": list(vocabularies), "gold_sets": list(gold_sets)}
    title = f"Score silver labels on {version}"
    return jobs.create(
        KIND, title, score, author, gold_set_id=gold_set.pk, number=version.number, **given
    )


def entries(chosen: sources.Selection, scored: set[str]) -> Iterator[tuple[str, list[str]]]:
    """A text that is scored gives no names, even if another set has it too."""
    scheme = current_scheme()
    for text, type_ in sources.vocabulary(chosen).select("text", "semantic_type").iter_rows():
        yield text, [scheme.broad(type_)]
    for version in chosen.gold_versions():
        documents = marked.documents_of(version.gold_set)
        meant = {each["name"]: each["types"][:1] for each in version.gold_set.labels}
        for pk, marks in marked.frozen(version).items():
            if (text := documents[pk].document.text) not in scored:
                yield from ((text[m.start : m.end], meant.get(m.label) or [m.label]) for m in marks)


def score(
    reporter: jobs.Reporter,
    gold_set_id: int,
    number: int,
    vocabularies: list[int],
    gold_sets: list[int],
) -> dict[str, Any]:
    version = GoldVersion.objects.get(gold_set=gold_set_id, number=number)
    gold = {pk: [mark.span for mark in own] for pk, own in marked.frozen(version).items()}
    documents = marked.documents_of(version.gold_set)
    texts = {pk: documents[pk].document.text for pk in gold}
    reporter.step(gettext_noop("Read the names"))
    silver = Silver(
        names_from(entries(sources.Selection(None, vocabularies, gold_sets), {*texts.values()}))
    )

    def labelled(spans: list[Span]) -> list[Span]:
        label_of = {
            t: labels.label_for_type(version.gold_set.labels, t) for t in {s.label for s in spans}
        }
        return [Span(*span[:2], label) for span in spans if (label := label_of[span.label])]

    reporter.step(gettext_noop("Match"))
    plain, ruled = {}, {}
    for done, (pk, text) in enumerate(texts.items()):
        reporter.progress(done, len(texts))
        plain[pk], ruled[pk] = labelled(silver.plain(text)), labelled(silver.labels(text))
    (overall, *by_label), [matched, *_] = (scores_by_label(each, gold) for each in (ruled, plain))
    return {
        "names": len(silver.names),
        **{name: overall[name] for name in ("precision", "recall", "f1")},
        "f1_of_plain_matching": matched["f1"],
        "labels": by_label,
        "gold_set": gold_set_id,
    }
