from typing import Any

from curation.models import Release
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "List the releases, newest first, with the folder that each is in."

    def perform(self, **options: Any) -> dict[str, Any]:
        return {
            "count": Release.objects.count(),
            "releases": {
                release.name: {
                    "created_at": release.manifest["created_at"],
                    **release.manifest["counts"],
                    "folder": str(release.folder),
                }
                for release in Release.objects.all()
            },
        }
