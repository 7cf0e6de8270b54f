import gc
import signal
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.server import create_server

from kg.errors import UserError
from termloom import supervisor
from termloom.accounts import links
from termloom.management.base import TermloomCommand

ANY_ADDRESS = ("0.0.0.0", "::")
MAX_UPLOAD_BYTES = 4 * 2**30


def _behind_proxy() -> dict[str, Any]:
    """A proxy that names no scheme is taken to have ended HTTPS."""
    if not settings.SECURE_SSL_REDIRECT:
        return {}
    return {
        "url_scheme": "https",
        "trusted_proxy": settings.TERMLOOM_PROXY,
        "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
    }


class Command(TermloomCommand):
    help = "Start the web server and its workers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=int, default=8000)

    def perform(self, **options: Any) -> dict[str, Any]:
        host, port = options["host"], options["port"]
        if not 0 < port < 2**16:
            raise UserError("The port must be between 1 and 65535.")
        try:
            server = create_server(
                get_wsgi_application(),
                host=host,
                port=port,
                threads=8,
                max_request_body_size=MAX_UPLOAD_BYTES,
                **_behind_proxy(),
            )
        except (OSError, ValueError) as error:
            raise UserError(
                f"Cannot listen on {host}, port {port}: {error}. Try --port."
            ) from error
        name = "127.0.0.1" if host in ANY_ADDRESS else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        if host in ANY_ADDRESS and not settings.TERMLOOM_URL:
            self.stderr.write("Set TERMLOOM_URL to the address that other machines will use.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        reverse("home")  # Loads the views before the workers, as they start, take the cores.
        gc.freeze()  # Or a collection would now and then go through all of that in a request.
        with supervisor.workers():
            self.welcome(settings.TERMLOOM_URL or f"http://{name}:{port}")
            self.stdout.flush()
            server.run()
        return {}

    def welcome(self, url: str) -> None:
        self.stdout.write(f"Termloom is at {url}/ and keeps its data in {settings.TERMLOOM_HOME}")
        if links.needs_first_admin():
            self.stdout.write(
                f"There is no admin yet. Create one at\n\n    {url}{links.first_admin_path()}\n\n"
                "or run: termloom adduser NAME --role admin"
            )
