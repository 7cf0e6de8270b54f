"""How concepts, types and vocabulary ids are named outside the installation."""

import hashlib
import re
from functools import lru_cache
from urllib.parse import quote

from django.conf import settings

from kg.types.scheme import UMLS_TYPES

UMLS_CODES = {name: code for code, (name, _) in UMLS_TYPES.items()}
PREFIXED = re.compile(r"([A-Za-z][A-Za-z0-9_.-]*):(.+)", re.DOTALL)
STATUS_NAMESPACE = "http://www.w3.org/2003/06/sw-vocab-status/ns#"
_SAFE_IN_AN_ID = ":/"


def iri(path: str) -> str:
    """Under the installation's public address, or a URN while it has none."""
    return f"{settings.TERMLOOM_URL}/{path}" if settings.TERMLOOM_URL else f"urn:termloom:{path}"


def concept_namespace() -> str:
    return iri(f"concepts/{settings.TERMLOOM_ID_PREFIX}:")


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:10]


@lru_cache(maxsize=1000)
def slug(name: str) -> str:
    """A name as a CURIE's prefix or a property: ASCII, and still its own if it was in Chinese."""
    words = "_".join(re.findall(r"[A-Za-z0-9]+", name))
    if not name.isascii() or not words:
        words = f"{words}_{_digest(name)}".lstrip("_")
    return words if words[0].isalpha() else f"_{words}"


def type_curie(name: str) -> str:
    """It follows from the name alone, and so is the same in every release."""
    return f"{settings.TERMLOOM_ID_PREFIX}:{UMLS_CODES.get(name) or f'T{_digest(name)}'}"


def code_curie(vocabulary: str, code: str) -> str:
    """An id that has no prefix of its own takes its vocabulary's name as one."""
    prefix, local = (
        found.groups() if (found := PREFIXED.fullmatch(code)) else (slug(vocabulary), code)
    )
    return f"{prefix}:{quote(local, _SAFE_IN_AN_ID)}"
