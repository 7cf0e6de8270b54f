"""The signed links that a starting server prints: first admin, and the demo's sign-in."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import Http404, HttpRequest
from django.urls import reverse

from termloom.accounts.models import Role, User

LIFETIME = timedelta(days=1)


def site_of(request: HttpRequest) -> str:
    """Behind a proxy the request does not know that people reach it by HTTPS."""
    return settings.TERMLOOM_URL or f"{request.scheme}://{request.get_host()}"


def needs_first_admin() -> bool:
    return not User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def first_admin_path() -> str:
    return reverse("first_admin", args=[signing.dumps("", salt="first_admin")])


def demo_path(user: User) -> str:
    return reverse("demo_sign_in", args=[signing.dumps(user.username, salt="demo_sign_in")])


def read(token: str, purpose: str) -> str:
    try:
        return signing.loads(token, salt=purpose, max_age=LIFETIME)
    except signing.BadSignature:
        raise Http404 from None


def sign_on_name(request: HttpRequest) -> dict[str, str]:
    """For templates. Empty if there is no single sign-on."""
    return {"sso_name": settings.TERMLOOM_SSO_NAME}
