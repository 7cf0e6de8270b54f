"""The fields that limit a queue, an export or a release."""

from typing import Any

from rest_framework import serializers

from curation.scope import Scope
from termloom.api import inputs


class Scoped(inputs.Input):
    """Its operation gets them as one argument, `scope`."""

    subset = inputs.number(required=False, help_text="Only this subset's concepts.")
    approved = serializers.BooleanField(default=False, help_text="Only approved concepts.")
    seen = serializers.BooleanField(default=False, help_text="Only those seen in the corpus.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        scope = Scope(attrs.pop("subset", None), attrs.pop("approved"), attrs.pop("seen"))
        return attrs | {"scope": scope}
