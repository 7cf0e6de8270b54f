"""Rows as JSON lines, which any of the databases can take."""

import base64
import json
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import connection, models

from kg import database
from termloom.backups import LEFT_OUT


def models_in(apps: Any) -> list[Any]:
    found = apps.get_models(include_auto_created=True)
    return [m for m in found if m._meta.app_label not in LEFT_OUT and not m._meta.proxy]


def _fields(model: Any) -> list[Any]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


def dump(model: Any) -> Iterator[list[Any]]:
    """The column names, then the rows. Paged by key, so memory does not grow with the table."""
    yield (names := [field.attname for field in _fields(model)])
    rows, key = model._base_manager.order_by("pk").values_list(*names), model._meta.pk.attname
    page = list(rows[: database.BATCH_ROWS // 8])
    while page:
        yield from page
        page = list(rows.filter(pk__gt=page[-1][names.index(key)])[: database.BATCH_ROWS // 8])


def as_json(value: Any) -> str:
    """For a value that JSON has no type for, the text that its field reads back."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _stored(field: Any, value: Any) -> Any:
    if isinstance(field, models.JSONField):
        return None if value is None and field.null else json.dumps(value)
    if isinstance(field, models.BinaryField):
        return base64.b64decode(value)
    return field.get_db_prep_save(field.to_python(value), connection)


def load(model: Any, lines: Iterable[bytes]) -> None:
    rows = map(json.loads, lines)
    fields = [model._meta.get_field(name) for name in next(rows)]
    plain = (models.IntegerField, models.CharField, models.TextField, models.FloatField)
    converted = [
        (n, field)
        for n, field in enumerate(fields)
        if not isinstance(field.target_field if field.is_relation else field, plain)
    ]

    def prepared(row: list[Any]) -> list[Any]:
        for n, field in converted:
            row[n] = _stored(field, row[n])
        return row

    database.insert(model, " ".join(field.column for field in fields), map(prepared, rows))
