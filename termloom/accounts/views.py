from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from termloom.accounts import links, tokens
from termloom.accounts.access import Request, role_required
from termloom.accounts.forms import AccessForm, FirstAdminForm, NewUserForm, TokenForm
from termloom.accounts.models import Role, User


@login_not_required
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    links.read(token, "first_admin")
    if not links.needs_first_admin():
        return redirect("sign_in")
    form = FirstAdminForm(request.POST or None, instance=User(role=Role.ADMIN))
    if form.is_valid():
        login(request, form.save())
        return redirect("home")
    context = {"form": form, "title": "Create the first admin", "action": "Create and sign in"}
    return render(request, "accounts/form.html", context)


@login_not_required
def demo_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if not settings.TERMLOOM_DEMO:
        raise Http404
    login(request, get_object_or_404(User, username=links.read(token, "demo_sign_in")))
    return redirect("home")


@role_required(Role.ADMIN)
def people(request: Request) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        messages.success(request, f"Added {form.save()}.")
        return redirect("people")
    context = {"form": form, "people": User.objects.order_by("username"), "roles": Role.values}
    return render(request, "accounts/people.html", context)


@require_POST
@role_required(Role.ADMIN)
def set_access(request: Request, pk: int) -> HttpResponse:
    """Nobody is deleted, so their work stays. Admins cannot lock themselves out."""
    person = get_object_or_404(User.objects.exclude(pk=request.user.pk), pk=pk)
    form = AccessForm(request.POST, instance=person)
    if form.is_valid():
        messages.success(request, f"Saved {form.save()}.")
    else:
        messages.error(request, "Choose one of the listed roles.")
    return redirect("people")


@never_cache
def list_tokens(request: Request) -> HttpResponse:
    """A new secret is shown in this response alone, since a redirect would have to store it."""
    form, context = TokenForm(request.POST or None), dict[str, object]()
    if form.is_valid():
        token, secret = tokens.issue(request.user, **form.cleaned_data)
        form, context = TokenForm(), {"new": token, "secret": secret}
    shown = tokens.managed_by(request.user).filter(revoked_at=None).order_by("-pk")
    context |= {"form": form, "tokens": shown, "site": links.site_of(request)}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: Request, pk: int) -> HttpResponse:
    token = tokens.revoke(get_object_or_404(tokens.managed_by(request.user), pk=pk))
    messages.success(request, f"Revoked the token “{token.name}”.")
    return redirect("tokens")
