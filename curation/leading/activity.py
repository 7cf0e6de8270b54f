"""Who did what lately. It gives counts and no answers, so raters stay blind."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Count, Max
from django.db.models.functions import TruncHour
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, ngettext_lazy

from curation.models import Judgement, Subset
from kg.models import Job, Withdrawal

JUDGEMENTS_READ = 20_000
# Jobs that change what the team works on.
KINDS = ("import", "run", "version", "release", "map", "sheet", "repair")
DOINGS = {
    "answer": ngettext_lazy("answered {count:,} question", "answered {count:,} questions", "count"),
    "status": ngettext_lazy(
        "set the status of {count:,} concept", "set the status of {count:,} concepts", "count"
    ),
    "retype": ngettext_lazy(
        "set the types of {count:,} concept", "set the types of {count:,} concepts", "count"
    ),
    "create": ngettext_lazy("created {count:,} concept", "created {count:,} concepts", "count"),
    "define": ngettext_lazy("wrote {count:,} definition", "wrote {count:,} definitions", "count"),
    "note": ngettext_lazy("wrote {count:,} note", "wrote {count:,} notes", "count"),
    "map": ngettext_lazy("recorded {count:,} mapping", "recorded {count:,} mappings", "count"),
    "ruling": ngettext_lazy("ruled on {count:,} dispute", "ruled on {count:,} disputes", "count"),
    "undo": ngettext_lazy("undid {count:,} judgement", "undid {count:,} judgements", "count"),
}


class Event(NamedTuple):
    at: datetime
    who: str
    what: str
    link: str


def _doing(action: str, count: int) -> str:
    if action in DOINGS:
        return DOINGS[action].format(count=count)
    doing = ngettext("made {count:,} edit ({action})", "made {count:,} edits ({action})", count)
    return doing.format(count=count, action=Judgement.Action(action).label)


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
        for who, action, _hour, n, at in bursts[:count]
    ]
    for job in Job.objects.filter(kind__in=KINDS).select_related("author").order_by("-pk")[:count]:
        who = job.author.username if job.author else _("The command line")
        what = _("started “{job}” ({status})").format(job=job.title, status=_(job.status))
        events.append(Event(job.created_at, who, what, job.get_absolute_url()))
    for subset in Subset.objects.select_related("author").order_by("-pk")[:count]:
        what = _("made the subset {subset}").format(subset=subset)
        events.append(
            Event(subset.created_at, subset.author.username, what, subset.get_absolute_url())
        )
    for each in Withdrawal.objects.select_related("author", "source").order_by("-pk")[:count]:
        did = (
            _("withdrew the {kind} {source}")
            if each.withdrawn
            else _("put back the {kind} {source}")
        )
        what = did.format(kind=_(each.source.kind), source=each.source)
        events.append(Event(each.at, each.author.username, what, reverse("sources")))
    return sorted(events, reverse=True)[:count]
