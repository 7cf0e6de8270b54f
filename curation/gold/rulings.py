"""An adjudicator's rulings on disputed spans."""

from collections.abc import Sequence

from django.db.models import QuerySet

from curation.gold import blindness, disputes, editing, sets
from curation.log import MAX_TOKEN_LENGTH
from curation.models import Dispute, GoldSet, Passage, Ruling
from kg.errors import UserError
from kg.text.spans import Mark, Span, any_overlap
from termloom.accounts.models import User


def disputes_for(user: User, gold_set: GoldSet) -> QuerySet[Dispute]:
    """In the order of the text, without those that the user is blind to."""
    found = Dispute.objects.filter(passage__gold_document__gold_set=gold_set).exclude(
        passage__gold_document__document__in=blindness.hidden_from(user)
    )
    return found.select_related("passage__gold_document__document").order_by("passage", "start")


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


def around(dispute: Dispute) -> tuple[list[Span], list[Span]]:
    """The rest of the passage: its settled spans, and the places still in dispute."""
    passage = dispute.passage
    settled = [mark.span for mark in disputes.divide(disputes.finished_marks(passage))[0]]
    others = list(passage.disputes.exclude(pk=dispute.pk).select_related("ruling"))
    settled += [span for other in others if other.ruling for span in other.ruling.spans]
    return settled, [Span(other.start, other.end) for other in others if not other.ruling]


def _fault(gold_set: GoldSet, dispute: Dispute, marks: Sequence[Mark]) -> str:
    spans = [mark.span for mark in marks]
    if not all(map(dispute.passage.holds, spans)):
        return "A span must stay inside the passage."
    if gold_set.allows_overlaps:
        return ""
    ruled = dispute.passage.disputes.exclude(pk=dispute.pk).values_list("ruling__rows", flat=True)
    taken = [Span(*row[:3]) for rows in ruled for row in rows or ()]
    # Only another ruling can reach into the disputed place itself.
    if not all(dispute.start <= span.start and span.end <= dispute.end for span in spans):
        taken += [span for part in around(dispute) for span in part]
    clash = any(span.overlaps(other) for span in spans for other in taken)
    if clash or any_overlap(spans):
        return "That overlaps another span or another dispute, and the set allows no overlaps."
    return ""


def _words(passage: Passage, marks: Sequence[Mark]) -> list[str]:
    return [passage.gold_document.document.text[mark.start : mark.end] for mark in marks]


def rule(
    user: User, dispute: Dispute, marks: Sequence[Mark], token: str, *, identical: bool = False
) -> int:
    """Settle a dispute with these marks; none drops it. Returns how many disputes were settled."""
    gold_set = dispute.passage.gold_document.gold_set
    if not 0 < len(token) <= MAX_TOKEN_LENGTH:
        raise UserError("The form is damaged. Reload the page.")
    with sets.leading(user):
        if repeated := Ruling.objects.filter(token=token, author=user).count():
            return repeated
        blindness.insist_on(user, dispute.passage.gold_document.document)
        if not Dispute.objects.filter(pk=dispute.pk, ruling=None).exists():
            raise UserError("That dispute has been settled or has changed meanwhile.")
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
                each.ruling = each.passage.rulings.create(
                    signature=each.signature, rows=sorted(moved), author=user, token=token
                )
                each.save(update_fields=["ruling"])
                settled += 1
        return settled


def undo(user: User, gold_set: GoldSet, token: str) -> Dispute:
    """Reopen the disputes that one ruling settled, and return the first of them."""
    with sets.leading(user):
        ruled = disputes_for(user, gold_set).filter(ruling__token=token).order_by("ruling")
        if not (found := list(ruled if user.is_admin else ruled.filter(ruling__author=user))):
            raise UserError("Only a ruling in effect can be undone, by its author or an admin.")
        for dispute in found:
            dispute.passage.rulings.create(signature=dispute.signature, author=user, is_undo=True)
            dispute.ruling = None
            dispute.save(update_fields=["ruling"])
        return found[0]
