"""The few pages that need more than the strict content security policy allows."""

from typing import Any

from django.conf import settings
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override

_STRICT: dict[str, Any] = settings.SECURE_CSP

# Plotly and Swagger UI write styles into the page.
with_inline_styles = csp_override(_STRICT | {"style-src": [CSP.SELF, CSP.UNSAFE_INLINE]})
framed_anywhere = csp_override(_STRICT | {"frame-ancestors": ["*"]})
