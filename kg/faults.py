"""Failures of the machine, in words that say what an admin has to mend."""

import errno
import re

from django.db import InterfaceError, OperationalError

_FULL = re.compile(
    r"disk is full|No space left|could not extend file|quota exceeded", re.IGNORECASE
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def fault_of(error: BaseException | None) -> str:
    """Empty for any other error."""
    if getattr(error, "errno", None) in _NO_ROOM or _FULL.search(str(error)):
        return "The server's disk is full."
    if not isinstance(error, OperationalError | InterfaceError):
        return ""
    if "disk I/O error" in str(error):
        return "The server's disk is full or failing."
    if re.search("is locked|deadlock|timeout", str(error)):
        return "The database is busy."
    is_cut_off = re.search("connection|shutting down|starting up|recovery mode", str(error))
    return "The database cannot be reached." if is_cut_off else ""
