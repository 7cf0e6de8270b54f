"""Template filters and tags that every page can use."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _

from curation.models import Subset
from curation.triples.listing import Line
from kg.graph import ledger
from kg.models import Membership
from mlpipeline.provenance import MODELS

register = template.Library()
register.filter("curie", ledger.curie)


@register.filter
def concept_url(concept: int) -> str:
    return reverse("concept", args=[ledger.curie(concept)])


@register.filter
def triple_url(line: Line) -> str:
    head, tail = ledger.curie(line.edge.head), ledger.curie(line.edge.tail)
    return reverse("triple", args=[head, line.relation.pk, tail])


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, name: str, label: str, *also_under: str) -> str:
    url = reverse(name)
    here = context.request.path.startswith((url, *also_under))
    return format_html('<a href="{}"{}>{}</a>', url, " aria-current=page" if here else "", label)


@register.simple_tag
def all_subsets() -> Any:
    return Subset.objects.all()


@register.filter
def origin(code: str) -> str:
    return str(Membership.Origin(code).label)


@register.filter
def votes(counts: dict[str, int]) -> str:
    ranked = sorted(counts.items(), key=lambda vote: -vote[1])
    return "; ".join(" › ".join(name.split("\t")) + f" ({count:,})" for name, count in ranked)


@register.filter
def item(mapping: Any, key: Any) -> Any:
    return mapping.get(key)


@register.filter
def pairs(mapping: Any) -> Any:
    """`mapping.items` would find a key that a user has called "items"."""
    return mapping.items()


@register.filter
def percent(share: float, digits: int = 0) -> str:
    return f"{share:.{digits}%}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    if minutes:
        return _("{minutes} min {rest} s").format(minutes=minutes, rest=rest)
    return _("{seconds} s").format(seconds=f"{seconds:.1f}")


@register.filter
def roughly(seconds: float) -> str:
    """An estimate, with no more digits than it deserves."""
    if seconds < 57:
        rounded = round(seconds) if seconds < 10 else 5 * round(seconds / 5)
        return _("{seconds} s").format(seconds=max(rounded, 1))
    if seconds < 5400:
        return _("{minutes} min").format(minutes=round(seconds / 60))
    return _("{hours} h").format(hours=f"{seconds / 3600:.1f}")


@register.filter
def model_name(stage: str) -> str:
    return _(MODELS[stage])


@register.filter
def figures(report: Any) -> str:
    """A job's or a stage's results in one line, without its lists and its note."""
    if isinstance(report, dict):
        return ", ".join(
            f"{name.replace('_', ' ')} {f'({figures(v)})' if isinstance(v, dict) else figures(v)}"
            for name, v in report.items()
            if name not in ("note", "gold_set", "model", "comparison")
            and not isinstance(v, list)
            and v != {}
        )
    if isinstance(report, float):
        return f"{report:.3f}"
    return f"{report:,}" if isinstance(report, int) else str(report)
