"""Limits on guessing passwords, and on the rate of requests."""

import hashlib
import time
from datetime import timedelta
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.core.cache import cache
from django.db.models import Count, Q
from django.http import HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from kg.errors import UserError
from termloom.accounts import audit
from termloom.accounts.models import AuditEvent, User
from termloom.failures import failure

WRONG_PASSWORD = "wrong password"
PERIOD = timedelta(minutes=15)
# The first is low, and so goes by address too: a stranger must not lock the owner out.
GUESSES_AT_ONE_NAME, GUESSES_IN_ALL = 10, 100
REQUESTS_A_MINUTE = 20_000


def refuse_guessing(request: Any, name: str) -> None:
    named, here = Q(detail=name), Q(address=audit.address_of(request))
    counts = AuditEvent.objects.filter(
        action=WRONG_PASSWORD, at__gt=timezone.now() - PERIOD
    ).aggregate(
        both=Count("pk", filter=named & here),
        named=Count("pk", filter=named),
        here=Count("pk", filter=here),
    )
    if counts["both"] >= GUESSES_AT_ONE_NAME or max(counts.values()) >= GUESSES_IN_ALL:
        raise UserError(
            _("Too many wrong passwords. Try again in {minutes} minutes.").format(
                minutes=PERIOD.seconds // 60
            )
        )


def logged_name(typed: str) -> str:
    """What is typed as a name and is none is often a password."""
    return typed if User.objects.filter(username=typed).exists() else "(no such name)"


def is_password_of(request: Any, name: str, password: str) -> bool:
    refuse_guessing(request, name)
    if not (is_right := bool(ModelBackend().authenticate(request, name, password))):
        audit.record(request, None, WRONG_PASSWORD, name)
    return is_right


class RateLimitMiddleware(MiddlewareMixin):
    """Counts for each person, each token, and the strangers at each address."""

    def process_request(self, request: Any) -> HttpResponse | None:
        token = hashlib.sha256(request.headers.get("Authorization", "").encode()).hexdigest()
        minute, second = divmod(int(time.time()), 60)
        key = f"requests:{minute}:{request.user.pk or audit.address_of(request) + token}"
        if cache.add(key, 1, 120) or cache.incr(key) <= REQUESTS_A_MINUTE:
            return None
        detail = _("Over {limit:,} requests in a minute. Wait {seconds} seconds.").format(
            limit=REQUESTS_A_MINUTE, seconds=60 - second
        )
        response = failure(request, "throttled", detail, 429)
        response["Retry-After"] = 60 - second
        return response
