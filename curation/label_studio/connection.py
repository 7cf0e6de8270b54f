"""Which Label Studio this installation talks to.

The address and the token share one private file. So no job, page or database dump holds the
token, and it is only ever sent to the address that it was given with.
"""

import json
import re
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from curation.label_studio import people, remote
from kg.errors import UserError
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

CHECK_SECONDS = 15
TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{8,4000}")
# Django's URLValidator refuses a host without a dot, such as a container's name.
ADDRESS = re.compile(
    r"https?://([\w-]{1,63}(\.[\w-]{1,63})*|\[[0-9a-f:]+\])(:(?P<port>\d{1,5}))?(/[\w./~%-]*)?",
    re.ASCII,
)


def _file() -> Path:
    return settings.TERMLOOM_HOME / "label_studio.json"


def _stored() -> dict[str, str]:
    return json.loads(_file().read_text()) if _file().exists() else {}


def address() -> str:
    """Empty until an admin has connected."""
    return _stored().get("url", "")


def connect(admin: User | None, url: str, token: str) -> None:
    """Store the address and token once Label Studio has accepted them, and list its accounts."""
    require_unless_command(admin, Role.ADMIN)
    url, token = url.strip().rstrip("/"), token.strip()
    if not (parts := ADDRESS.fullmatch(url)) or int(parts["port"] or 0) >= 2**16:
        raise UserError(
            _(
                "Give an address such as https://label-studio.example.org, "
                "without a password or query."
            )
        )
    if not TOKEN.fullmatch(token):
        raise UserError(_("That is not an access token. Copy it from Account & Settings again."))
    with remote.opened(url, token, CHECK_SECONDS) as studio:
        emails = studio.emails()
    # A temporary file is readable by its owner alone.
    with tempfile.NamedTemporaryFile("w", dir=_file().parent, delete=False) as file:
        json.dump({"url": url, "token": token}, file)
    Path(file.name).replace(_file())
    people.accounts(emails)


def disconnect(admin: User | None) -> None:
    """Forget the address and the token. Projects, links and answers stay."""
    require_unless_command(admin, Role.ADMIN)
    _file().unlink(missing_ok=True)


def require_connected() -> None:
    remote.require_installed()
    if not address():
        raise UserError(
            _(
                "No Label Studio is connected. An admin does that on the Label Studio page, "
                "or with termloom connect_label_studio."
            )
        )


def opened() -> AbstractContextManager[remote.Remote]:
    require_connected()
    stored = _stored()
    return remote.opened(stored["url"], stored["token"])
