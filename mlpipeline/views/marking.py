"""A pasted text, marked with the graph and with the seeds alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from kg.errors import UserError
from mlpipeline.marking import LONGEST_TEXT, Found, mark_text
from termloom.accounts.access import Request


def _pieces(
    text: str, marks: Sequence[Found], others: Sequence[Found]
) -> Iterator[tuple[str, Found, bool]]:
    """The text before each mark, the mark, and whether the other side lacks it."""
    shared, position = {other[:2] for other in others}, 0
    for mark in marks:
        if mark.start >= position:
            yield text[position : mark.start], mark, mark[:2] not in shared
            position = mark.end


def _side(title: str, text: str, marks: Sequence[Found], others: Sequence[Found]) -> dict[str, Any]:
    pieces = list(_pieces(text, marks, others))
    return {
        "title": title,
        "pieces": pieces,
        "own": sum(is_own for *_, is_own in pieces),
        "rest": text[pieces[-1][1].end if pieces else 0 :],
    }


def mark(request: Request) -> HttpResponse:
    text = request.POST.get("text", "").replace("\r\n", "\n")
    context: dict[str, Any] = {"text": text, "limit": LONGEST_TEXT}
    if request.method == "POST":
        try:
            graph, seeds = mark_text(text)
        except UserError as error:  # Shown here, so that the text stays in its box.
            context["error"] = error
        else:
            context["sides"] = [
                _side(gettext("The seed vocabulary alone"), text, seeds, graph),
                _side(gettext("The curated graph"), text, graph, seeds),
            ]
    return render(request, "mlpipeline/mark.html", context)
