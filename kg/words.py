"""Marks text for translation in modules that import no Django."""


def gettext_noop(text: str) -> str:
    """`make messages` knows this name. The text stays English until a page shows it."""
    return text
