"""Django's sessions and users, read with plain SQL because every request reads them."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.db import connection
from django.utils import timezone

from kg import database, instances
from termloom.accounts.models import User


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        rows = database.select(
            "SELECT session_data FROM django_session"
            " WHERE session_key = :key AND expire_date > :now",
            key=self.session_key,
            now=connection.ops.adapt_datetimefield_value(timezone.now()),
        )
        # Django's own code drops a key that names no session.
        return self.decode(rows[0][0]) if rows else super().load()


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        active = "FROM accounts_user u WHERE u.id = :id AND u.is_active"
        return next(iter(instances.first({"u": User}, active, id=user_id)), None)
