"""The language of the pages. The API, commands and jobs have none, and so speak English."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import django
from django import template
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.locale import LocaleMiddleware
from django.urls import reverse
from django.utils import translation
from django.views import i18n
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

register = template.Library()


class PageLanguageMiddleware(LocaleMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        if request.path.startswith("/api/") and request.path != reverse("api_docs"):
            translation.activate(settings.LANGUAGE_CODE)
        else:
            super().process_request(request)

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        """The language ends with the view, so what is streamed after it is English."""
        response = super().process_response(request, response)
        translation.deactivate()
        return response


@login_not_required
def set_language(request: HttpRequest) -> HttpResponse:
    return i18n.set_language(request)


@login_not_required
@require_safe
@cache_control(max_age=365 * 24 * 3600, immutable=True)
def script_catalogue(request: HttpRequest, language: str) -> Any:
    """Its address names the language and the content, so a browser can keep it for good."""
    if language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        return i18n.JavaScriptCatalog.as_view(packages=["termloom"])(request)


@register.filter
def word(stored: object) -> str:
    """A code or phrase that is stored in English, such as a status, in the page's language."""
    return translation.gettext(str(stored))


@register.filter
def relation_name(name: str) -> str:
    """A built-in relation in the page's language. One that a user has named stays as it is."""
    return translation.pgettext("relation", name)


@register.filter
def reason(stored: str) -> str:
    """Why a question is asked. A rule may follow it, after a colon."""
    return translation.gettext(": ").join(map(word, stored.split(": ")))


@cache
def _catalogue_version() -> str:
    files = sorted(Path(settings.LOCALE_PATHS[0]).glob("*/LC_MESSAGES/djangojs.mo"))
    content = b"".join([django.__version__.encode(), *map(Path.read_bytes, files)])
    return hashlib.sha256(content).hexdigest()[:12]


@register.simple_tag
def script_catalogue_url() -> str:
    path = reverse("script_catalogue", args=[translation.get_language()])
    return f"{path}?v={_catalogue_version()}"
