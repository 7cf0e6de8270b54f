"""What a filled sheet would decide, and deciding it."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from curation import log, queue
from curation.answering import Details
from curation.kinds import kind_of
from curation.models import FilledSheet, Judgement, ReviewItem
from curation.sheets import layout
from curation.sheets.layout import ANSWER, COMMENT, FINGERPRINT, ID
from curation.sheets.writing import answers_of
from curation.terminology import editing
from curation.terminology.subsets import concepts_listed
from kg import database, jobs
from kg.errors import UserError
from kg.graph import ledger, lookup, store
from kg.graph.members import DEPRECATED
from kg.models import Job, Term
from kg.text.keys import tidy
from termloom.accounts.models import User

STATES = "ready", "changed meanwhile", "recorded already", "faulty"
READY, CHANGED, RECORDED, FAULTY = STATES


@dataclass
class Line:
    number: int
    state: str = READY
    about: str = ""
    link: int = 0  # the concept that it is about
    decisions: list[str] = field(default_factory=list)
    problem: str = ""
    fingerprint: str = ""  # as the row is now
    steps: list[Callable[[], object]] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Names a changed row as it was previewed, so that a further change stops it again."""
        return f"{self.number}:{self.fingerprint}"


def _chosen(written: str, answers: Mapping[str, str]) -> str:
    """The wording or the answer's own name, in any case."""
    known = {name: name for name in answers.values()} | dict(answers)
    if (found := known.get(tidy(written).casefold())) is None:
        raise UserError(
            _("'{written}' is not one of: {choices}.").format(
                written=written, choices=", ".join(answers)
            )
        )
    return found


def _about_concept(
    line: Line, version: int, row: Mapping[str, str], user: User, **own: Any
) -> None:
    if (state := lookup.by_id(version, [row[ID]]).get(row[ID])) is None:
        raise UserError(_("That concept is not in the graph."))
    concept = line.link = state.concept_id
    line.about = state.preferred.text
    line.fingerprint = layout.of_concepts(version, [concept])[ledger.curie(concept)]
    status = row.get(ANSWER) and _chosen(row[ANSWER], layout.STATUS_ANSWERS)
    if (heir := row.get(layout.REPLACED_BY)) and status != DEPRECATED:
        raise UserError(
            _("'{column}' goes only with the answer 'deprecate'.").format(column=layout.REPLACED_BY)
        )
    [target] = concepts_listed(version, tidy(heir)) if heir else [0]
    if status:
        said = _("{status}, replaced by {heir}") if target else "{status}"
        line.decisions.append(said.format(status=_(status), heir=ledger.curie(target)))
        line.steps.append(partial(editing.set_status, user, concept, status, target, **own))
    for column, action in ((layout.NEW_DEFINITION, editing.define), (COMMENT, editing.add_note)):
        if text := editing.checked_text(row.get(column, "")):
            said = _("note: {text}") if column == COMMENT else _("definition: {text}")
            line.decisions.append(said.format(text=text))
            line.steps.append(partial(action, user, concept, text, **own))


def _about_question(
    line: Line, version: int, row: Mapping[str, str], user: User, token: str, reviewer: str
) -> None:
    subject, kind = row[ID], kind_of(row[ID])
    terms = kind.terms_of(subject)
    texts = dict(Term.objects.filter(pk__in=terms).values_list("pk", "text"))
    line.about = " · ".join(texts.get(term, "?") for term in terms)
    line.fingerprint = layout.of_question(version, terms)
    if any(item.state != ReviewItem.State.OPEN for item in queue.find(version, [subject])):
        line.fingerprint, line.problem = f"{line.fingerprint}-settled", _("It has been settled.")
    if not row.get(ANSWER):
        raise UserError(_("There is a comment but no answer."))
    answer = _chosen(row[ANSWER], answers_of(kind))
    details = Details(
        type_name=row.get(layout.TYPE, ""),
        code=row.get(layout.ENTRY, ""),
        comment=row.get(COMMENT, ""),
        token=token,
        reviewer=reviewer,
        relation=row.get(layout.OTHER_RELATION, ""),
        correction=row.get(layout.CORRECTION, ""),
    )
    kind.encode(subject, answer, details)
    said = kind.wording(answer), details.code, details.relation, details.correction
    line.decisions.append(" ".join(filter(None, said)))
    line.steps.append(partial(kind.answer, user, subject, answer, details))


def _line(version: int, sheet: FilledSheet, row: Mapping[str, Any]) -> Line:
    line, said = Line(row["line"]), {name: text for name, text in row.items() if name != "line"}
    token = hashlib.sha1(json.dumps([sheet.reviewer, said], sort_keys=True).encode()).hexdigest()
    try:
        if not row.get(ID):
            raise UserError(_("The row has no {id}.").format(id=ID))
        if ledger.parse_curie(row[ID]):
            evidence = {"reviewer": sheet.reviewer}
            _about_concept(line, version, row, sheet.author, batch=token, evidence=evidence)
        else:
            _about_question(line, version, row, sheet.author, token, sheet.reviewer)
        line.state = READY if line.fingerprint == row.get(FINGERPRINT) else CHANGED
    except UserError as error:
        line.state, line.problem, line.about = FAULTY, str(error), line.about or row.get(ID, "")
    if Judgement.objects.filter(token=token, undone_by=None).exists():
        line.state, line.problem = RECORDED, ""
    return line


def _lines(version: int, sheet: FilledSheet, rows: Collection[Any]) -> Iterator[Line]:
    repeats = Counter(row.get(ID) for row in sheet.rows)
    for row in rows:
        line = _line(version, sheet, row)
        if repeats[row.get(ID)] > 1 and line.state in (READY, CHANGED):
            line.state, line.problem = FAULTY, _("Several rows are filled in for this id.")
        yield line


def _check(user: User, sheet: FilledSheet) -> None:
    if sheet.author != user:  # Its answers may have to stay hidden from other raters.
        raise PermissionDenied(_("Only the person who uploaded a sheet can see or apply it."))


def preview(user: User, sheet: FilledSheet) -> list[Line]:
    _check(user, sheet)
    with database.snapshot():
        return list(_lines(store.live_version_id() or 0, sheet, sheet.rows))


def create_applying(user: User, sheet: FilledSheet, despite: Collection[str] = ()) -> Job:
    """`despite` are the keys of the changed rows that are to be applied all the same."""
    _check(user, sheet)
    title = f"Apply a spreadsheet that {sheet.reviewer} filled in"
    return jobs.create("sheet", title, apply, user, sheet_id=sheet.pk, despite=list(despite))


def apply(reporter: jobs.Reporter, sheet_id: int, despite: list[str]) -> dict[str, Any]:
    sheet, counts, notes = FilledSheet.objects.get(pk=sheet_id), Counter(applied=0), []
    # Judged before any is applied, or a row would look changed by the rows above it.
    wanted = {
        line.number
        for line in preview(sheet.author, sheet)
        if line.state == READY or (line.state == CHANGED and line.key in despite)
    }
    rows = [row for row in sheet.rows if row["line"] in wanted]
    reporter.step(gettext_noop("Deciding"))
    for row in rows:
        reporter.progress(counts.total(), len(rows))
        try:
            with log.deciding(sheet.author) as version:
                line = _line(version, sheet, row)
                if line.state == FAULTY:
                    raise UserError(line.problem)
                for step in line.steps if line.state != RECORDED else ():
                    step()
            counts["applied"] += 1
        except UserError as error:
            counts["refused"] += 1
            notes.append(f"Row {row['line']}: {error}")
    return {**counts, "skipped": len(sheet.rows) - len(rows), "notes": notes}
