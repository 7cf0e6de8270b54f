from typing import Any

from django.core.management import CommandParser

from curation.sssom.importing import Mode, create_sssom_import
from kg.errors import UserError
from termloom.accounts.models import User
from termloom.management.base import TermloomCommand


class Command(TermloomCommand):
    help = "Import SSSOM mappings, as pairs to review or as a curator's decisions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="files, folders or archives")
        parser.add_argument("--as", dest="mode", choices=Mode.values, default=Mode.REVIEW.value)
        parser.add_argument("--user", help="the curator whose decisions they become")
        parser.add_argument(
            "--min-confidence", type=float, default=0, help="leave out rows that state a lower one"
        )

    def perform(self, **options: Any) -> dict[str, Any]:
        user = None
        if options["user"]:
            user = User.objects.filter(username=options["user"]).first()
            if user is None or not user.is_curator:
                raise UserError(f"There is no curator or admin named '{options['user']}'.")
        job = create_sssom_import(
            user, options["files"], options["mode"], options["min_confidence"]
        )
        return self.in_foreground(job)
