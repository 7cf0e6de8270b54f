"""Filters on lists, for django-filter."""

from typing import Any

import django_filters
from django import forms
from drf_spectacular.utils import OpenApiParameter

from termloom.api.inputs import MAX_ID


class IntegerFilter(django_filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, min_value=0, max_value=MAX_ID, **options)


class BooleanFilter(django_filters.TypedChoiceFilter):
    """The library's own takes any other word for no filter."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        choices = [("true", "true"), ("false", "false")]
        super().__init__(*arguments, choices=choices, coerce="true".__eq__, **options)


def parameters_of(filters: Any) -> list[OpenApiParameter]:
    kinds: dict[type, Any] = {IntegerFilter: int, BooleanFilter: bool}
    return [
        OpenApiParameter(
            name,
            kinds.get(type(each), str),
            description=each.extra.get("help_text", ""),
            enum=None if type(each) in kinds else list(dict(each.extra.get("choices", ()))) or None,
        )
        for name, each in filters.base_filters.items()
    ]
