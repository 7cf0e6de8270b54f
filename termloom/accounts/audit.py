"""The audit log: sign-ins, refusals, downloads, and every change that is not a judgement."""

import logging
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from termloom.accounts.models import AuditEvent, User

# Judgements and annotations have logs of their own, and the rest only read.
UNLOGGED = {
    *(
        "answer",
        "answer_many",
        "answer_group",
        "undo_last",
        "gold_edit",
        "gold_finish",
        "gold_next",
    ),
    *("edit_rating", "finish_rating", "next_passage", "look_up", "mark", "plan_run", "reconcile"),
    *("deal", "deal_neighbours", "sign_in", "sign_out", "set_language"),
}
SECRET_ARGUMENTS = {"secret", "token"}

logger = logging.getLogger(__name__)


def address_of(request: HttpRequest | None) -> str:
    return request.META.get("REMOTE_ADDR", "") if request else ""


def record(request: HttpRequest | None, user: User | None, action: str, detail: str = "") -> None:
    """A command has no request. What was done stands even if it cannot be logged."""
    try:
        AuditEvent.objects.create(
            user=user, action=action, detail=detail[:300], address=address_of(request)
        )
    except DatabaseError:
        logger.exception("Could not log %s", action)


def note(request: Any, detail: str) -> None:
    """Say what this request changed."""
    getattr(request, "_request", request).audit_detail = detail


class AuditMiddleware(MiddlewareMixin):
    def process_response(self, request: Any, response: HttpResponseBase) -> HttpResponseBase:
        if not (match := request.resolver_match) or response.status_code >= 500:
            return response
        name = getattr(request, "operation", match.url_name or "")
        is_done = response.status_code < 400 and not getattr(request, "is_refused", False)
        is_change = request.method not in ("GET", "HEAD", "OPTIONS") and name not in UNLOGGED
        is_download = response.get("Content-Disposition", "").startswith("attachment")
        is_forbidden = response.status_code == 403
        if (is_forbidden or (is_done and (is_change or is_download))) and request.user.pk:
            named = (f"{k} {v}" for k, v in match.kwargs.items() if k not in SECRET_ARGUMENTS)
            detail = getattr(request, "audit_detail", "") or ", ".join(named)
            action = ("forbidden: " if is_forbidden else "") + name.replace("_", " ")
            record(request, request.user, action, detail.replace("\x00", ""))
        return response
