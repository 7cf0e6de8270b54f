"""Model objects from plain SQL, for the reads of every click.

Building a query costs the ORM some twenty times what the database takes to answer it.
"""

from functools import cache
from typing import Any

from django.db import connection, models

from kg import database


@cache
def _columns(model: type[models.Model]) -> list[tuple[Any, list[Any]]]:
    """Each with what turns the database's value into Python's."""
    columns: list[Any] = [f.get_col(model._meta.db_table) for f in model._meta.concrete_fields]
    return [
        (column, connection.ops.get_db_converters(column) + column.get_db_converters(connection))
        for column in columns
    ]


def _instance(model: type[models.Model], values: Any) -> models.Model:
    converted = []
    for (column, converters), value in zip(_columns(model), values, strict=False):
        for convert in converters:
            value = convert(value, column, connection)
        converted.append(value)
    return model.from_db("default", (), converted)


def first(tables: dict[str, type[models.Model]], sql: str, **parameters: Any) -> list[Any]:
    """An object for each of the tables, by their aliases in `sql`, which starts at FROM.

    Empty if no row is found.
    """
    names = (
        f'{alias}."{column.target.column}"'
        for alias, model in tables.items()
        for column, _ in _columns(model)
    )
    for row in database.select(f"SELECT {', '.join(names)} {sql} LIMIT 1", **parameters):
        values = iter(row)
        return [_instance(model, values) for model in tables.values()]
    return []
