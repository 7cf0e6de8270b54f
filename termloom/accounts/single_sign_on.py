"""OpenID Connect. An account at the provider lets in only who is linked to it or invited."""

import re
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.openid_connect import views as provider
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from requests import RequestException

from kg import database
from kg.errors import UserError
from termloom.accounts import audit, invitations
from termloom.accounts.models import User

INVITATION = "invitation"  # in the session, from its page to the provider's answer


def _through(view: Any, request: HttpRequest, provider_id: str) -> HttpResponse:
    if not settings.TERMLOOM_SSO_NAME:
        raise Http404
    try:
        return view(request, provider_id)
    except RequestException as error:
        raise UserError(
            _("{name} cannot be reached.").format(name=settings.TERMLOOM_SSO_NAME)
        ) from error


@login_not_required
@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    request.session[INVITATION] = request.POST.get(INVITATION, "")
    return _through(provider.login, request, provider_id)


@login_not_required
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _through(provider.callback, request, provider_id)


def _free_name(wanted: str) -> str:
    stem = re.sub(r"[^\w.@+-]", "", wanted)[:140] or "person"
    taken = User.objects.filter(username__istartswith=stem).values_list("username", flat=True)
    names = [stem, *(f"{stem}{n}" for n in range(2, len(taken) + 2))]
    return next(name for name in names if name.lower() not in map(str.lower, taken))


class ProviderAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: Any, sociallogin: Any) -> None:
        token, name = request.session.pop(INVITATION, ""), settings.TERMLOOM_SSO_NAME
        is_linking = sociallogin.state.get("process") == "connect"
        if sociallogin.is_existing:
            if not sociallogin.user.is_active:
                raise UserError(_("Your account is deactivated."))
            if is_linking and sociallogin.user != request.user:
                raise UserError(
                    _("That account at {name} is linked to someone else.").format(name=name)
                )
        elif is_linking:
            audit.record(request, request.user if request.user.pk else None, "link sign-on")
        elif token:
            user = User(username=_free_name(sociallogin.user.username or sociallogin.user.email))
            user.set_unusable_password()
            with database.writing():
                sociallogin.connect(request, invitations.accept(invitations.find(token), user))
            audit.record(request, user, "join", f"{user} as {user.role}")
        else:
            raise UserError(
                _(
                    "Nobody here is linked to that account at {name}. Open your invitation, "
                    "or sign in with your password and link it from the menu under your name."
                ).format(name=name)
            )

    def is_open_for_signup(self, request: Any, sociallogin: Any) -> bool:
        return False

    def get_connect_redirect_url(self, request: Any, socialaccount: Any) -> str:
        return reverse("home")

    def on_authentication_error(self, request: Any, *given: Any, **named: Any) -> None:
        raise UserError(
            _("Signing in through {name} failed. Try again.").format(
                name=settings.TERMLOOM_SSO_NAME
            )
        )


class AccountAdapter(DefaultAccountAdapter):
    def send_notification_mail(self, *given: Any, **named: Any) -> None:
        """Termloom sends no mail."""
