"""Runs of the pipeline."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers


@extend_schema_field({"oneOf": [{"type": kind} for kind in ("string", "number", "boolean")]})
class _SettingValue(serializers.CharField):
    """As text, the way that the command line and the pages give it."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(str(data).lower() if isinstance(data, bool) else data)


def settings_field(**options: Any) -> serializers.DictField:
    return serializers.DictField(
        child=_SettingValue(allow_blank=True), help_text='Such as {"tagger.steps": 300}.', **options
    )
