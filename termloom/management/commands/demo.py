import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings

from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.importing import create_import
from kg.models import Job, Source
from mlpipeline.runs import create_run
from termloom import demo
from termloom.accounts import links
from termloom.accounts.models import Role, User
from termloom.management.commands import serve


class Command(serve.Command):
    help = "Try Termloom on real text, in a home of its own that never touches your work."

    def perform(self, **options: Any) -> dict[str, Any]:
        if not settings.TERMLOOM_DEMO:
            raise UserError("Start the demo as: termloom demo")
        self.user, _ = User.objects.get_or_create(
            username="demo", defaults={"role": Role.ADMIN, "password": "!"}
        )
        if Source.objects.visible().count() < 2:
            self.import_sources()
        jobs.notice_interruptions()
        running = Job.objects.filter(kind="run", status__in=Job.ACTIVE).exists()
        if store.live_version_id() is None and not running:
            jobs.enqueue(create_run(overrides=demo.SETTINGS, author=self.user))
        return super().perform(**options)

    def import_sources(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            corpus, vocabulary = map(str, demo.write_files(Path(folder)))
            self.in_foreground(
                create_import(Source.Kind.CORPUS, "HPO definitions", [corpus], self.user)
            )
            self.in_foreground(
                create_import(Source.Kind.VOCABULARY, "HPO names", [vocabulary], self.user)
            )

    def welcome(self, url: str) -> None:
        self.stdout.write(
            f"{demo.CREDIT}\n\n"
            f"Open this link to sign in:\n\n    {url}{links.demo_path(self.user)}\n\n"
            "The first start downloads a small model and trains it, which takes a few minutes.\n"
            "Stop with Ctrl+C."
        )
