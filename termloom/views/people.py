"""The admins' pages: people, roles, invitations, password resets and the audit log."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from kg.errors import UserError
from kg.views import inputs
from termloom.accounts import audit, invitations, links
from termloom.accounts.access import Request, role_required
from termloom.accounts.forms import AccessForm, InvitationForm, NewUserForm
from termloom.accounts.models import AuditEvent, Role, User

PAGE_ROWS = 100


def _page(request: Request, **context: object) -> HttpResponse:
    site, pending = links.site_of(request), invitations.pending().order_by("-pk")
    shown = {
        "form": NewUserForm(),
        "invitation_form": InvitationForm(auto_id="invitation_%s"),
        "invitations": [(each, site + invitations.path_of(each)) for each in pending],
        "people": User.objects.order_by("username").prefetch_related("socialaccount_set"),
        "roles": list(Role),
    }
    return render(request, "accounts/people.html", shown | context)


@never_cache
@role_required(Role.ADMIN)
def people(request: Request) -> HttpResponse:
    form = NewUserForm(request.POST or None)
    if form.is_valid():
        person = form.save()
        messages.success(request, _("Added {person}.").format(person=person))
        audit.note(request, f"added {person.access}")
        return redirect("people")
    audit.note(request, "nothing changed")
    return _page(request, form=form)


@require_POST
@role_required(Role.ADMIN)
def set_access(request: Request, pk: int) -> HttpResponse:
    """Nobody is deleted, so their work stays. Admins cannot lock themselves out."""
    person = get_object_or_404(User.objects.exclude(pk=request.user.pk), pk=pk)
    if not (form := AccessForm(request.POST, instance=person)).is_valid():
        raise UserError(_("Choose one of the listed roles."))
    messages.success(request, _("Saved {person}.").format(person=form.save()))
    audit.note(request, person.access)
    return redirect("people")


@require_POST
@role_required(Role.ADMIN)
def invite(request: Request) -> HttpResponse:
    if not (form := InvitationForm(request.POST)).is_valid():
        raise UserError(_("Say who the invitation is for, and choose a role."))
    form.instance.author = request.user
    audit.note(request, str(form.save()))
    return redirect("people")


@require_POST
@role_required(Role.ADMIN)
def withdraw_invitation(request: Request, pk: int) -> HttpResponse:
    invitations.withdraw(invitation := get_object_or_404(invitations.pending(), pk=pk))
    audit.note(request, str(invitation))
    return redirect("people")


@never_cache
@require_POST
@role_required(Role.ADMIN)
def make_reset_link(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    audit.note(request, person.username)
    return _page(request, reset=(person, links.site_of(request) + invitations.reset_path(person)))


@role_required(Role.ADMIN)
def audit_log(request: Request) -> HttpResponse:
    events = AuditEvent.objects.select_related("user").order_by("-pk")
    if before := inputs.number(request.GET, "before"):
        events = events.filter(pk__lt=before)
    found = list(events.about(inputs.text(request.GET, "q"))[: PAGE_ROWS + 1])
    older = found[PAGE_ROWS - 1].pk if found[PAGE_ROWS:] else None
    return render(request, "accounts/audit.html", {"events": found[:PAGE_ROWS], "older": older})
