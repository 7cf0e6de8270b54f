"""The fields that limit a queue, an export or a release."""

from django.http import QueryDict

from curation.scope import Scope
from kg.views import inputs


def scope_in(data: QueryDict) -> Scope:
    return Scope(inputs.number(data, "subset") or None, "approved" in data, "seen" in data)
