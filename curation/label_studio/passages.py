"""A gold set as a project. Its answers go through the editor's functions, and so obey its rules."""

import io
import json
import re
import uuid
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from django.db.models import F
from django.utils.html import linebreaks
from django.utils.translation import gettext_noop
from lxml import etree
from lxml.builder import E

from curation.answering import ids_in
from curation.gold import editing, handout, marked, sets
from curation.label_studio.questions import ALTERED, Question
from curation.label_studio.remote import Json, RemoteTask
from curation.log import MAX_COMMENT_LENGTH
from curation.models import GoldSet, Passage, Prediction, Rating
from curation.models.label_studio import StudioAnswer, StudioProject
from kg.annotated import label_studio as file_format
from kg.annotated.records import Annotated, Losses
from kg.errors import BadFile, UserError
from kg.readers.files import InputFile
from kg.readers.texts import Text
from kg.text.spans import Mark, any_overlap
from termloom.accounts.models import User

_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def shown_label(name: str) -> str:
    """Label Studio reads $name in a label as a field of the task, and has no escape for that."""
    return _NOT_XML.sub("\ufffd", name).replace("$", "＄")


def _text_of(passage: Passage) -> str:
    return passage.gold_document.document.text[passage.start : passage.end]


class Passages:
    asked: tuple[str, ...] = ("text",)

    def __init__(self, project: StudioProject, gold_set: GoldSet) -> None:
        self.project, self.gold_set, self.title = project, gold_set, gold_set.name
        self.left_out: Losses = Counter()

    def settings(self, tasks: Collection[RemoteTask]) -> Json:
        labels = {
            shown_label(label["name"]): {"background": label["colour"]}
            | ({"hotkey": label["key"]} if label["key"] else {})
            for label in self.gold_set.labels
        }
        if not labels:
            raise UserError(f"{self.gold_set} has no labels. Add them in its settings first.")
        # Label Studio refuses a config that lacks a label which someone has used.
        labels |= {name: {} for name in sorted(set(_labels_used(tasks)) - labels.keys())}
        config = E.View(
            E.Labels(
                *(E.Label(value=name, **looks) for name, looks in labels.items()),
                name="label",
                toName="text",
            ),
            E.Text(name="text", value="$text"),
            className=self.project.marker,
        )
        return {
            "label_config": etree.tostring(config, encoding="unicode", pretty_print=True).strip(),
            "expert_instruction": linebreaks(self.gold_set.guidelines, autoescape=True),
            "maximum_annotations": self.gold_set.raters_per_document,
        }

    def open(self, limit: int) -> Iterator[Question]:
        """Nobody's marks go out, and a Prediction is never of a text that its model trained on."""
        gold_set = self.gold_set
        pulled = Counter(
            self.project.answers.filter(taken__isnull=False).values_list("subject", flat=True)
        )
        order = ["-uncertainty"] if gold_set.uncertain_first else []
        passages = sets.passages_of(gold_set).filter(finished__lt=F("needed"))
        predicted = Prediction.objects.filter(
            gold_document__gold_set=gold_set, machine=gold_set.suggestions
        )
        predictions = {each.gold_document_id: each for each in predicted}
        wanted = list(passages.order_by(*order, "pk")[: limit or None])
        documents = marked.documents_of(gold_set)
        for passage in wanted:
            passage.gold_document = documents[passage.gold_document_id]
            subject, text = f"passage:{passage.pk}", _text_of(passage)
            prediction = predictions.get(passage.gold_document_id)
            marks = [
                Mark(
                    *span.shifted(-passage.start)[:2], shown_label(span.label), gold_set.suggestions
                )
                for span in (prediction.spans if prediction else ())
                if passage.holds(span) and span.label in gold_set.label_names
            ]
            yield Question(
                subject,
                {"text": text, "document_id": passage.gold_document.document.identifier},
                passage.needed - passage.finished + pulled[subject],
                _result_of(text, marks),
            )

    def take(self, answer: StudioAnswer, given: Json, user: User) -> None:
        [pk] = ids_in(answer.subject, "passage", 1)
        passage = sets.passages_of(self.gold_set).filter(pk=pk).first()
        if passage is None or given["text"] != _text_of(passage):
            raise UserError(ALTERED)
        losses: Losses = Counter()
        marks = self._marks(passage, given["result"], losses)
        if (rater := sets.annotators_of(self.gold_set).filter(user=user).first()) is None:
            raise UserError(f"{user.username} is not an annotator of the set. See its settings.")
        rating, _ = Rating.objects.get_or_create(passage=passage, rater=rater)
        is_own = answer.taken and (rating, rating.revision) == (answer.rating, answer.revision)
        if is_own and rating.finished_at and rating.marks == marks:
            return
        if rating.practice_id or ((rating.rows or rating.finished_at) and not is_own):
            raise UserError(f"{user.username} has other work on this passage in Termloom.")
        if not rating.finished_at and rating.pk not in handout.unfinished(rater):
            raise UserError(f"{user.username} has seen other people's marks on this text.")
        seconds = 0 if answer.rating_id == rating.pk else given["seconds"]
        rating = _reopened_with(rating, user, marks, seconds)
        editing.finish(user, rating.key, rating.revision, no_entities=not marks)
        answer.rating, answer.revision = rating, rating.revision
        self.left_out += losses

    def withdraw(self, answer: StudioAnswer, user: User) -> None:
        """Work that its author has changed in the editor since is no longer Label Studio's."""
        if answer.rating and answer.rating.revision == answer.revision:
            _reopened_with(answer.rating, user, [])

    def _marks(self, passage: Passage, result: list[Json], losses: Losses) -> list[Mark]:
        """One bad span holds back the whole answer: leaving it out would say 'no entity here'.

        The messages quote nothing, as the admin who reads them may be a rater too.
        """
        names = {shown_label(name): name for name in self.gold_set.label_names}
        found = {}
        for mark in _marks_in(_text_of(passage), result, losses):
            if mark.label not in names:
                raise UserError(gettext_noop("It uses a label that the set does not have."))
            span = mark.span.shifted(passage.start)._replace(label=names[mark.label])
            origin = (self.gold_set.suggestions or mark.origin) if mark.origin else "hand"
            found[span] = Mark(*span, origin, comment=mark.comment)
        if any(len(mark.comment) > MAX_COMMENT_LENGTH for mark in found.values()):
            raise UserError(f"A comment is longer than {MAX_COMMENT_LENGTH} characters.")
        if not self.gold_set.allows_overlaps and any_overlap(found):
            raise UserError(gettext_noop("Its spans overlap, and the set allows no overlaps."))
        return sorted(found.values())


def _labels_used(tasks: Collection[RemoteTask]) -> Iterator[str]:
    for task in tasks:
        for result in (r for work in task.annotations + task.drafts for r in work["result"] or ()):
            match result:
                case {"value": {"labels": list(names)}}:
                    yield from (shown_label(str(name)) for name in names)


def _reopened_with(rating: Rating, user: User, marks: list[Mark], seconds: float = 0) -> Rating:
    editing.reopen(user, rating.key)
    changes = {"remove": rating.rows, "add": marks, "seconds": seconds, "token": uuid.uuid4().hex}
    return editing.edit(user, rating.key, editing.Changes.model_validate(changes))


def _result_of(text: str, marks: list[Mark]) -> list[Json]:
    [task] = json.loads("".join(file_format.write([Annotated(Text("", text), marks)], Counter())))
    return task["annotations"][0]["result"]


def _marks_in(text: str, result: list[Json], losses: Losses) -> list[Mark]:
    content = json.dumps({"data": {"text": text}, "annotations": [{"result": result}]}).encode()
    file = InputFile("", PurePosixPath(), lambda: io.BufferedReader(io.BytesIO(content)))
    try:
        [record] = file_format.read(file, losses)
    except BadFile as error:
        raise UserError(gettext_noop("One of its spans does not fit the text.")) from error
    return list(record.marks or ())
