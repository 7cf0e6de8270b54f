from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordChangeView, PasswordResetConfirmView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kg.errors import UserError
from termloom.accounts import audit, invitations, links, throttling, tokens
from termloom.accounts.access import Request
from termloom.accounts.forms import JoinForm, TokenForm
from termloom.accounts.models import Role, User


@login_not_required
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    links.read(token, "first_admin")
    if not links.needs_first_admin():
        return redirect("sign_in")
    form = JoinForm(request.POST or None, instance=User(role=Role.ADMIN))
    if form.is_valid():
        login(request, form.save())
        return redirect("home")
    context = {
        "form": form,
        "title": _("Create the first admin"),
        "action": _("Create and sign in"),
    }
    return render(request, "accounts/form.html", context)


@login_not_required
def demo_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if not settings.TERMLOOM_DEMO:
        raise Http404
    login(request, get_object_or_404(User, username=links.read(token, "demo_sign_in")))
    return redirect("home")


@never_cache
@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation, form = invitations.find(token), JoinForm(request.POST or None)
    if form.is_valid():
        login(request, user := invitations.accept(invitation, form.save(commit=False)))
        audit.note(request, f"{user.access}, invited by {invitation.author}")
        return redirect("home")
    title = _("Join as {role}").format(role=Role(invitation.role).noun)
    context = {"form": form, "title": title, "action": _("Join")}
    return render(
        request, "accounts/form.html", context | {"invitation": token, "offers_sso": True}
    )


@method_decorator(login_not_required, name="dispatch")
class ResetPassword(PasswordResetConfirmView):
    template_name = "accounts/form.html"
    extra_context = {"action": gettext_lazy("Set the password and sign in")}
    post_reset_login = True
    success_url = reverse_lazy("home")


class ChangePassword(PasswordChangeView):
    template_name = "accounts/form.html"
    extra_context = {"action": gettext_lazy("Change password")}
    success_url = reverse_lazy("home")

    def post(self, request: Any, *given: Any, **named: Any) -> HttpResponse:
        """A stolen session must not be a way to guess the password."""
        old = request.POST.get("old_password", "")
        if not throttling.is_password_of(request, request.user.username, old):
            raise UserError(_("That is not your old password."))
        return super().post(request, *given, **named)


@never_cache
def list_tokens(request: Request) -> HttpResponse:
    """A new secret is shown in this response alone, since a redirect would have to store it."""
    form, context = TokenForm(request.POST or None), dict[str, object]()
    if form.is_valid():
        token, secret = tokens.issue(request.user, **form.cleaned_data)
        audit.note(request, f"created {token.hint}, {token.scope}")
        form, context = TokenForm(), {"new": token, "secret": secret}
    shown = tokens.managed_by(request.user).filter(revoked_at=None).order_by("-pk")
    context |= {"form": form, "tokens": shown, "site": links.site_of(request)}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    token = tokens.revoke(get_object_or_404(tokens.managed_by(request.user), pk=pk))
    audit.note(request, f"{token.hint} of {token.user}")
    messages.success(request, _("Revoked the token “{name}”.").format(name=token.name))
    return redirect("tokens")
