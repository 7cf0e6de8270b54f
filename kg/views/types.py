"""The semantic types, and adding to them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from kg.models import SemanticType
from kg.types.editing import save_type
from kg.types.scheme import BUILT_IN, Scheme
from kg.views import inputs
from termloom.accounts.access import Request


def types(request: Request) -> HttpResponse:
    if request.method == "POST":
        saved = save_type(
            request.user, *(inputs.text(request.POST, n) for n in ("name", "broader"))
        )
        messages.success(request, _("Saved the type {name}.").format(name=saved))
        return redirect("types")
    broad = SemanticType.objects.filter(broader=None).prefetch_related("finer")
    rows = [
        (each, Scheme().known_group(each.name), BUILT_IN.get(each.name, {}).get("umls", {}))
        for each in broad
    ]
    return render(request, "kg/types.html", {"rows": rows})
