"""Failures that are the user's to fix, as opposed to bugs."""


class UserError(Exception):
    """Its message is shown as it is, on a page or a terminal."""


class BadFile(UserError):
    def __init__(self, name: str, line: int | None, cause: str) -> None:
        place = name if line is None else f"{name}, line {line}"
        super().__init__(f"{place}: {cause}")
