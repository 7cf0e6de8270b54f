"""Cursor paging. A cursor holds the sort key of the last row, so a deep page costs no more.

The framework's own pages by one column and counts its way through ties.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.core import signing
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.utils.urls import replace_query_param

from termloom.accounts.links import site_of
from termloom.api import inputs

MAX_ROWS = 500


class Paging(serializers.Serializer):
    cursor = serializers.CharField(required=False, help_text="Follow `next` instead of setting it.")
    limit = inputs.number(1, MAX_ROWS, default=100)


@dataclass
class Rows:
    """`order` must be unique. `present` turns one page of rows into what is sent."""

    queryset: QuerySet[Any]
    order: Sequence[str] = ("pk",)
    present: Callable[[list[Any]], Sequence[Any]] = list

    def after(self, position: Any, limit: int) -> tuple[Sequence[Any], Any]:
        names, rows = [name.lstrip("-") for name in self.order], self.queryset.order_by(*self.order)
        found = [] if position else list(rows[: limit + 1])
        # The rest of the tie, then what follows it. Joined by OR, they could not use an index.
        for n in reversed(range(len(position or ()))):
            direction = "lt" if self.order[n].startswith("-") else "gt"
            ties = dict(zip(names[:n], position, strict=False))
            beyond = rows.filter(**ties, **{f"{names[n]}__{direction}": position[n]})
            found += beyond[: limit + 1 - len(found)]
        last = [attrgetter(name)(found[limit - 1]) for name in names] if found[limit:] else None
        return self.present(found[:limit]), last


@dataclass
class Window:
    """For rows that are computed. `fetch` takes how many are wanted and how many to skip."""

    fetch: Callable[[int, int], Sequence[Any]]
    present: Callable[[list[Any]], Sequence[Any]] = list

    @classmethod
    def over(cls, rows: Sequence[Any], present: Any = list) -> Window:
        return cls(lambda count, skipped: rows[skipped : skipped + count], present)

    def after(self, position: Any, limit: int) -> tuple[Sequence[Any], Any]:
        skipped = position or 0
        found = list(self.fetch(limit + 1, skipped))
        return self.present(found[:limit]), skipped + limit if found[limit:] else None


def page(request: Any, rows: Rows | Window) -> dict[str, Any]:
    asked = inputs.validated(Paging, request.query_params)
    signer = signing.Signer(salt=f"{request.path} {getattr(rows, 'order', '')}")
    try:
        position = signer.unsign_object(asked["cursor"]) if "cursor" in asked else None
    except signing.BadSignature:
        raise serializers.ValidationError({"cursor": ["It is not from this list."]}) from None
    results, last = rows.after(position, asked["limit"])
    address = site_of(request) + request.get_full_path()
    following = last and replace_query_param(address, "cursor", signer.sign_object(last))
    return {"next": following, "results": results}
