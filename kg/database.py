"""Plain SQL for the paths where the ORM costs more than the query, and batched writes.

Everything that differs between SQLite and PostgreSQL lives here.
"""

import json
import re
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.db import connection, models, transaction

# About 50 ms of writing, after which a waiting curator gets a turn.
BATCH_ROWS = 4000
SQLITE_PAUSE_SECONDS = 0.02
SQLITE_UNION_PARTS = 500

_JSON = (list, dict)
_PLACEHOLDER = re.compile(r":(\w+)")
# Threads queue fairly here; left to SQLite they would sleep and retry.
_write_lock = threading.Lock()
_thread = threading.local()


def _bind(sql: str, parameters: dict[str, Any]) -> tuple[str, list[Any]]:
    values: list[Any] = []

    def mark(match: re.Match[str]) -> str:
        value = parameters[match[1]]
        if isinstance(value, list | set | frozenset | tuple):
            values.extend(value)
            return f"({','.join(['%s'] * len(value)) or 'NULL'})"
        values.append(value)
        return "%s"

    return _PLACEHOLDER.sub(mark, sql), values


def select(sql: str, **parameters: Any) -> list[Any]:
    """Rows for SQL with `:name` parameters. A collection fills `IN :name`."""
    with connection.cursor() as cursor:
        cursor.execute(*_bind(sql, parameters))
        return cursor.fetchall()


def stream(sql: str, **parameters: Any) -> Iterator[Any]:
    """As `select`, for more rows than memory should hold."""
    if connection.vendor == "postgresql":
        execute("SET cursor_tuple_fraction = 1")  # Or it would plan for reading a tenth of them.
    with connection.chunked_cursor() as cursor:
        cursor.execute(*_bind(sql, parameters))
        while rows := cursor.fetchmany(10 * BATCH_ROWS):
            yield from rows


def among(subquery: str) -> str:
    """`IN (subquery)`, for one that refers to the outer rows, such that an index is used."""
    return f"= ANY(ARRAY({subquery}))" if connection.vendor == "postgresql" else f"IN ({subquery})"


def select_for_each(ids: Sequence[int], sql: str, **parameters: Any) -> list[Any]:
    """The rows of SQL with each of the ids as `:each`. A LIMIT in it holds for each."""
    if connection.vendor == "postgresql":
        listed = f"unnest(CAST(ARRAY[{', '.join(map(str, ids))}] AS BIGINT[])) AS listed(id)"
        each = sql.replace(":each", "listed.id")
        return select(f"SELECT found.* FROM {listed}, LATERAL ({each}) found", **parameters)
    parts = (f"SELECT * FROM ({sql.replace(':each', str(each))})" for each in ids)
    unions = map(" UNION ALL ".join, chunks(parts, SQLITE_UNION_PARTS))
    return [row for union in unions for row in select(union, **parameters)]


def execute(sql: str, **parameters: Any) -> int:
    with connection.cursor() as cursor:
        cursor.execute(*_bind(sql, parameters))
        return cursor.rowcount


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. Nested uses join the outermost one, and fail with it."""
    if getattr(_thread, "is_writing", False):
        yield
        return
    with _write_lock, transaction.atomic():
        _thread.is_writing = True
        try:
            yield
        finally:
            _thread.is_writing = False


def chunks[Item](items: Iterable[Item], size: int = BATCH_ROWS) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def insert(model: type[models.Model], columns: str, rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows, a batch to a transaction. Lists and dicts are stored as JSON."""
    names = [connection.ops.quote_name(name) for name in columns.split()]
    target = f"{model._meta.db_table} ({', '.join(names)})"
    for chunk in chunks(rows):
        values = [[json.dumps(v) if isinstance(v, _JSON) else v for v in row] for row in chunk]
        with writing(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                with (
                    connection.wrap_database_errors,
                    cursor.copy(f"COPY {target} FROM STDIN") as copy,
                ):
                    for row in values:
                        copy.write_row(row)
            else:
                marks = ", ".join(["%s"] * len(names))
                cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", values)
        let_others_write()


def delete_in_batches(rows: models.QuerySet[Any]) -> None:
    """For rows that nothing refers to any more."""
    while found := sorted(rows.values_list("pk", flat=True)[: 100 * BATCH_ROWS]):
        # In the order that they were written, a batch touches the fewest pages.
        for ids in chunks(found):
            with writing():
                execute(f"DELETE FROM {rows.model._meta.db_table} WHERE id IN :ids", ids=ids)
            let_others_write()


def let_others_write() -> None:
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(SQLITE_PAUSE_SECONDS)


def refresh_statistics() -> None:
    """PostgreSQL plans badly for a version whose rows it has not sampled yet."""
    if connection.vendor == "postgresql":
        # Unnamed, it would also lock the catalogues that all of the server's databases share.
        tables = map(connection.ops.quote_name, connection.introspection.table_names())
        execute(f"ANALYZE {', '.join(tables)}")


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside see one moment, and block no writer."""
    if connection.in_atomic_block:
        yield
        return
    sqlite = connection.vendor == "sqlite"
    execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    try:
        yield
    finally:
        execute("ROLLBACK")
