from typing import Any

from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in, user_logged_out


class AccountsConfig(AppConfig):
    name = "termloom.accounts"

    def ready(self) -> None:
        from termloom.accounts import audit

        def log(signal: Any, request: Any, user: Any, **more: Any) -> None:
            if user:
                audit.record(request, user, "sign in" if signal is user_logged_in else "sign out")

        for signal in (user_logged_in, user_logged_out):
            signal.connect(log, weak=False, dispatch_uid="audit")
