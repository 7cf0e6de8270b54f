"""API tokens: issuing, checking and revoking them."""

import hashlib
import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from termloom.accounts.models import Token, User

PREFIX = "tl_"
HINT_LENGTH = 9
# Noting every use would make each read a write.
USE_PRECISION = timedelta(minutes=5)


def _digest(secret: str) -> str:
    """A secret has 256 random bits, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(user: User, name: str, scope: str) -> tuple[Token, str]:
    """The token and its secret, which cannot be had again."""
    secret = PREFIX + secrets.token_hex(32)
    stored = {"digest": _digest(secret), "hint": secret[:HINT_LENGTH]}
    return user.tokens.create(name=name, scope=scope, **stored), secret


def use(secret: str) -> Token | None:
    """None if the secret is unknown or revoked, or its owner is deactivated."""
    valid = Token.objects.filter(revoked_at=None, user__is_active=True).select_related("user")
    token, now = valid.filter(digest=_digest(secret)).first(), timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > USE_PRECISION):
        token.last_used_at = now
        token.save(update_fields=["last_used_at"])
    return token


def managed_by(user: User) -> QuerySet[Token]:
    """Those that a user may see and revoke: their own, or for an admin everyone's."""
    return (Token.objects if user.is_admin else user.tokens).select_related("user")


def revoke(token: Token) -> Token:
    token.revoked_at = token.revoked_at or timezone.now()
    token.save(update_fields=["revoked_at"])
    return token
