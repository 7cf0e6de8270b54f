import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings

from curation.models import GoldSet, Prediction
from curation.models.gold import OWN_MACHINES
from kg import jobs
from kg.errors import UserError
from kg.graph import store
from kg.importing import create_import
from kg.models import Job, Source
from mlpipeline.predictions import create_prediction
from mlpipeline.runs import create_run
from termloom import demo, demo_gold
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
        if not GoldSet.objects.filter(name=demo_gold.ENGLISH).exists():
            self.import_sources()
            demo_gold.create_sets(self.user)
        jobs.notice_interruptions()
        if not Job.objects.filter(status__in=Job.ACTIVE).exists():
            if store.live_version_id() is None:
                jobs.enqueue(create_run(overrides=demo.SETTINGS, author=self.user))
            english = GoldSet.objects.get(name=demo_gold.ENGLISH)
            for machine in OWN_MACHINES:
                if not Prediction.objects.filter(machine=machine).exists():
                    jobs.enqueue(create_prediction(english, machine, self.user))
        return super().perform(**options)

    def import_sources(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            corpus, vocabulary = demo.write_files(Path(folder))
            for kind, name, path in (
                (Source.Kind.CORPUS, demo.CORPUS, corpus),
                (Source.Kind.VOCABULARY, "HPO names", vocabulary),
                (Source.Kind.TRIPLES, "HPO is-a", demo.write_triples(Path(folder))),
                (Source.Kind.CORPUS, demo_gold.CHINESE, demo_gold.write_patents(Path(folder))),
            ):
                self.in_foreground(create_import(kind, name, [str(path)], self.user))

    def welcome(self, url: str) -> None:
        self.stdout.write(
            f"{demo.CREDIT}\n\n"
            f"Open this link to sign in:\n\n    {url}{links.demo_path(self.user)}\n\n"
            "The first start downloads a small model and trains it, which takes a few minutes.\n"
            "Stop with Ctrl+C."
        )
