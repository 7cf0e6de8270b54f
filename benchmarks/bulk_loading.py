"""Writes data frames straight into an installation's tables."""

from contextlib import contextmanager

import polars as pl
from django.db import connection, transaction

from kg import database

ROWS_AT_ONCE = 200_000


def load(table, frame=None, /, **columns):
    """A column is an array, an expression over the frame, or one value for every row."""
    given = {n: c if isinstance(c, pl.Expr) else pl.lit(c) for n, c in columns.items()}
    rows = (pl.DataFrame() if frame is None else frame).lazy().select(**given).collect()
    target = f"{table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with transaction.atomic(), connection.cursor() as cursor:
        for part in rows.iter_slices(ROWS_AT_ONCE):
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv)") as copy:
                    copy.write(part.write_csv(include_header=False))
            else:
                marks = ", ".join("?" * len(columns))
                connection.connection.executemany(
                    f"INSERT INTO {target} VALUES ({marks})", part.iter_rows()
                )


def _on_postgresql():
    """Pairs of statements that drop and restore. The generated references go unchecked."""
    indexes = database.select(
        """SELECT 'DROP INDEX ' || indexname, indexdef FROM pg_indexes
        WHERE schemaname = current_schema
        AND indexname NOT IN (SELECT conname FROM pg_constraint)"""
    )
    constraints = database.select(
        """SELECT CAST(conrelid AS regclass), conname, pg_get_constraintdef(oid), contype = 'f'
        FROM pg_constraint WHERE connamespace = to_regnamespace(current_schema)
        AND contype IN ('f', 'u')"""
    )
    return indexes + [
        (
            f"ALTER TABLE {table} DROP CONSTRAINT {name}",
            f"ALTER TABLE {table} ADD CONSTRAINT {name} {rule}{' NOT VALID' * is_reference}",
        )
        for table, name, rule, is_reference in constraints
    ]


def _on_sqlite():
    return database.select(
        """SELECT 'DROP INDEX ' || name, sql FROM sqlite_master
        WHERE type = 'index' AND sql IS NOT NULL"""
    )


@contextmanager
def indexes_built_afterwards():
    """What it sets holds for this connection alone."""
    is_postgresql = connection.vendor == "postgresql"
    changes = _on_postgresql() if is_postgresql else _on_sqlite()
    settings = (
        ["SET maintenance_work_mem = '512MB'", "SET max_parallel_maintenance_workers = 0"]
        if is_postgresql
        else ["PRAGMA foreign_keys = OFF", "PRAGMA cache_size = -500000"]
    )
    with connection.cursor() as cursor:
        for statement in [*settings, *(drop for drop, _ in changes)]:
            cursor.execute(statement)
        yield
        for _, restore in changes:
            cursor.execute(restore)
        # The server's autovacuum would do this within minutes.
        cursor.execute("VACUUM" if is_postgresql else "PRAGMA wal_checkpoint(TRUNCATE)")
