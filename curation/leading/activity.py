"""Who did what lately. It gives counts and no answers, so raters stay blind."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max
from django.db.models.functions import TruncHour
from django.urls import reverse

from curation.models import Judgement, Subset
from kg.models import Job, Withdrawal

JUDGEMENTS_READ = 20_000
# Jobs that change what the team works on.
KINDS = ("import", "run", "version", "release", "map", "sheet", "repair")
DOINGS = {
    "answer": "answered {} question",
    "status": "set the status of {} concept",
    "retype": "set the types of {} concept",
    "create": "created {} concept",
    "define": "wrote {} definition",
    "note": "wrote {} note",
    "map": "recorded {} mapping",
    "ruling": "ruled on {} dispute",
    "undo": "undid {} judgement",
}


class Event(NamedTuple):
    at: datetime
    who: str
    what: str
    link: str


def _doing(action: str, count: int) -> str:
    doing = DOINGS.get(action, "made {} edit").format(f"{count:,}") + "s" * (count != 1)
    return doing if action in DOINGS else f"{doing} ({Judgement.Action(action).label})"


def latest(count: int) -> list[Event]:
    """Newest first. One person's judgements of one kind in one hour are one event."""
    last = Judgement.objects.aggregate(last=Max("pk"))["last"] or 0
    bursts = (
        Judgement.objects.filter(pk__gt=last - JUDGEMENTS_READ)
        .values_list("author__username", "action", TruncHour("created_at"))
        .annotate(n=Count("pk"), at=Max("created_at"))
        .order_by("-at")
    )
    events = [
        Event(at, who, _doing(action, n), reverse("history", query={"author": who}))
        for who, action, _, n, at in bursts[:count]
    ]
    for job in Job.objects.filter(kind__in=KINDS).select_related("author").order_by("-pk")[:count]:
        who = job.author.username if job.author else "The command line"
        what = f"started “{job.title}” ({job.status})"
        events.append(Event(job.created_at, who, what, job.get_absolute_url()))
    for subset in Subset.objects.select_related("author").order_by("-pk")[:count]:
        what = f"made the subset {subset}"
        events.append(
            Event(subset.created_at, subset.author.username, what, subset.get_absolute_url())
        )
    for each in Withdrawal.objects.select_related("author", "source").order_by("-pk")[:count]:
        what = (
            f"{'withdrew' if each.withdrawn else 'put back'} the {each.source.kind} {each.source}"
        )
        events.append(Event(each.at, each.author.username, what, reverse("sources")))
    return sorted(events, reverse=True)[:count]
