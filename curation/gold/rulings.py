"""An adjudicator's rulings on disputed spans and relations."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext

from curation.gold import blindness, disputes, editing, sets
from curation.log import MAX_TOKEN_LENGTH
from curation.models import Dispute, GoldSet, Passage, Ruling
from kg.annotated.relations import Relation, from_rows, normalised
from kg.errors import UserError
from kg.text.spans import Mark, Span, any_overlap
from termloom.accounts.models import User


def disputes_for(user: User, gold_set: GoldSet) -> QuerySet[Dispute]:
    """In the order of the text, without those that the user is blind to."""
    found = Dispute.objects.filter(passage__gold_document__gold_set=gold_set).exclude(
        passage__gold_document__document__in=blindness.hidden_from(user)
    )
    return found.select_related("passage__gold_document__document").order_by(
        "passage", "start", "pk"
    )


def identical_to(user: User, dispute: Dispute) -> QuerySet[Dispute]:
    """Open disputes with the same words and the same versions of them, whoever made which."""
    found = disputes_for(user, dispute.passage.gold_document.gold_set)
    return found.filter(likeness=dispute.likeness, ruling=None).exclude(pk=dispute.pk)


def versions_of(dispute: Dispute) -> list[tuple[list[str], list[Mark]]]:
    """Each distinct version, with the raters who made it."""
    alike: dict[tuple[tuple[Span, str], ...], list[tuple[str, list[Mark]]]] = {}
    for rater, rows in dispute.versions:
        marks = [Mark(*row) for row in rows]
        alike.setdefault(tuple((m.span, m.concept) for m in marks), []).append((rater, marks))
    return [
        (
            [rater for rater, _ in same],
            list(map(disputes.merged, zip(*(marks for _, marks in same), strict=True))),
        )
        for same in alike.values()
    ]


def relation_versions_of(dispute: Dispute) -> list[tuple[list[str], list[Relation]]]:
    """Each distinct version of a dispute over relations, with the raters who made it."""
    alike: dict[tuple[Relation, ...], list[str]] = {}
    for rater, rows in dispute.versions:
        alike.setdefault(tuple(from_rows(rows)), []).append(rater)
    return [(raters, list(relations)) for relations, raters in alike.items()]


def disputed_relation(dispute: Dispute) -> Relation:
    """One of them. All have the same two ends."""
    return next(Relation.from_row(row) for _, rows in dispute.versions for row in rows)


def around(dispute: Dispute) -> tuple[list[Span], list[Span]]:
    """The rest of the passage: its settled spans, and the places still in dispute."""
    passage = dispute.passage
    settled = [mark.span for mark in disputes.divide(disputes.finished_marks(passage))[0]]
    over_spans = passage.disputes.exclude(kind=Dispute.Kind.RELATION)
    others = list(over_spans.exclude(pk=dispute.pk).select_related("ruling"))
    settled += [span for other in others if other.ruling for span in other.ruling.spans]
    return settled, [Span(other.start, other.end) for other in others if not other.ruling]


def _fault(gold_set: GoldSet, dispute: Dispute, marks: Sequence[Mark]) -> str:
    spans = [mark.span for mark in marks]
    if not all(map(dispute.passage.holds, spans)):
        return gettext("A span must stay inside the passage.")
    if gold_set.allows_overlaps:
        return ""
    ruled = dispute.passage.disputes.exclude(pk=dispute.pk).values_list("ruling__rows", flat=True)
    taken = [Span(*row[:3]) for rows in ruled for row in rows or ()]
    # Only another ruling can reach into the disputed place itself.
    if not all(dispute.start <= span.start and span.end <= dispute.end for span in spans):
        taken += [span for part in around(dispute) for span in part]
    clash = any(span.overlaps(other) for span in spans for other in taken)
    if clash or any_overlap(spans):
        return gettext(
            "That overlaps another span or another dispute, and the set allows no overlaps."
        )
    return ""


def _words(passage: Passage, marks: Sequence[Mark]) -> list[str]:
    return [passage.gold_document.document.text[mark.start : mark.end] for mark in marks]


def _settled_before(user: User, dispute: Dispute, token: str) -> int:
    """How many disputes this very request has settled already. If none, it must be able to."""
    if not 0 < len(token) <= MAX_TOKEN_LENGTH:
        raise UserError(gettext("The form is damaged. Reload the page."))
    if repeated := Ruling.objects.filter(token=token, author=user).count():
        return repeated
    blindness.insist_on(user, dispute.passage.gold_document.document)
    if not Dispute.objects.filter(pk=dispute.pk, ruling=None).exists():
        raise UserError(gettext("That dispute has been settled or has changed meanwhile."))
    return 0


def _record(user: User, dispute: Dispute, token: str, **content: Sequence[Mark | Relation]) -> None:
    dispute.ruling = dispute.passage.rulings.create(
        signature=dispute.signature, author=user, token=token, **content
    )
    dispute.save(update_fields=["ruling"])


def rule_on_relations(
    user: User, dispute: Dispute, relations: Sequence[Relation], token: str
) -> int:
    """Settle which relations hold between a dispute's two ends; there may be none."""
    gold_set = dispute.passage.gold_document.gold_set
    with sets.leading(user):
        if repeated := _settled_before(user, dispute, token):
            return repeated
        if not dispute.is_about_relations:
            raise UserError(gettext("That dispute is over spans, not relations."))
        editing.check_relation_labels(gold_set, relations)
        if any(each.pair != disputed_relation(dispute).pair for each in relations):
            raise UserError(gettext("A ruling's relations must join the two ends in dispute."))
        _record(user, dispute, token, relation_rows=normalised(relations, gold_set.symmetric_names))
        return 1


def rule(
    user: User, dispute: Dispute, marks: Sequence[Mark], token: str, *, identical: bool = False
) -> int:
    """Settle a dispute with these marks; none drops it. Returns how many disputes were settled."""
    gold_set = dispute.passage.gold_document.gold_set
    with sets.leading(user):
        if repeated := _settled_before(user, dispute, token):
            return repeated
        if dispute.is_about_relations:
            raise UserError(gettext("That dispute is over relations, not spans."))
        editing.check_marks(gold_set, dispute.passage, marks)
        if fault := _fault(gold_set, dispute, marks):
            raise UserError(fault)
        settled = 0
        for each in [dispute, *(identical_to(user, dispute) if identical else ())]:
            distance = each.start - dispute.start
            moved = [Mark(*mark.span.shifted(distance), *mark[3:]) for mark in set(marks)]
            same = sorted(_words(each.passage, moved)) == sorted(
                _words(dispute.passage, [*{*marks}])
            )
            if same and not _fault(gold_set, each, moved):
                _record(user, each, token, rows=sorted(moved))
                disputes.refresh_relations(each.passage)
                settled += 1
        return settled


def undo(user: User, gold_set: GoldSet, token: str) -> Dispute:
    """Reopen the disputes that one ruling settled, and return the first of them."""
    with sets.leading(user):
        ruled = disputes_for(user, gold_set).filter(ruling__token=token).order_by("ruling")
        if not (found := list(ruled if user.is_admin else ruled.filter(ruling__author=user))):
            raise UserError(
                gettext("Only a ruling in effect can be undone, by its author or an admin.")
            )
        for dispute in found:
            dispute.passage.rulings.create(signature=dispute.signature, author=user, is_undo=True)
            dispute.ruling = None
            dispute.save(update_fields=["ruling"])
            if not dispute.is_about_relations:
                disputes.refresh_relations(dispute.passage)
        return found[0]
