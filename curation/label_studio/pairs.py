"""The synonym queue as a project. A task names its two terms, so it outlives any run."""

from collections import Counter
from collections.abc import Collection, Iterator

from django.db.models import F, Q
from django.utils.translation import gettext_noop
from lxml import etree
from lxml.builder import E

from curation import log, queue
from curation.answering import Details
from curation.label_studio.questions import ALTERED, Question
from curation.label_studio.remote import Json, RemoteTask
from curation.models import Judgement, Passage, ReviewItem
from curation.models.label_studio import StudioAnswer, StudioProject
from curation.synonyms import answers
from curation.synonyms.cards import Side, build_card
from kg.annotated.records import Losses
from kg.errors import UserError
from kg.graph import store
from kg.models import Document, Term
from termloom.accounts.models import User

DEFAULT_LIMIT = 1000
HOTKEYS = dict(zip(answers.ANSWERS, "sdbnu12", strict=True))
SIDES = ("left", "right")
INSTRUCTIONS = (
    "<p>Do the two terms mean the same? The answer that is ticked, if any, is only the machine's "
    "guess. “Same” merges their concepts. Skip a pair to leave it to others.</p>"
)


class Pairs:
    title = "Synonyms"
    asked: tuple[str, ...] = SIDES

    def __init__(self, project: StudioProject) -> None:
        self.project = project
        self.left_out: Losses = Counter()

    def settings(self, tasks: Collection[RemoteTask]) -> Json:
        sides = (
            E.View(
                E.View(E.Text(name=side, value=f"${side}"), style="font-weight: 600"),
                E.Text(name=f"{side}_details", value=f"${side}_details"),
                style="flex: 1",
            )
            for side in SIDES
        )
        choices = (
            E.Choice(value=wording, hotkey=HOTKEYS[name])
            for name, wording in answers.ANSWERS.items()
        )
        config = E.View(
            E.Header(value="Do these mean the same?"),
            E.View(*sides, style="display: flex; gap: 2em"),
            E.Text(name="notes", value="$notes"),
            E.Choices(*choices, name="verdict", toName="left", required="true", showInline="true"),
            E.TextArea(name="comment", toName="left", placeholder="Comment", maxSubmissions="1"),
            className=self.project.marker,
        )
        return {
            "label_config": etree.tostring(config, encoding="unicode", pretty_print=True).strip(),
            "expert_instruction": INSTRUCTIONS,
            "maximum_annotations": log.raters_for(queue.PAIRS),
        }

    def open(self, limit: int) -> Iterator[Question]:
        if (version := store.live_version_id()) is None:
            return
        items = ReviewItem.objects.filter(
            version=version, queue=queue.PAIRS, state=ReviewItem.State.OPEN
        )
        best = items.order_by("-priority", "pk").values_list("subject", flat=True)
        raters, blind = log.raters_for(queue.PAIRS), _documents_being_rated()
        for subject in best[: limit or DEFAULT_LIMIT]:
            for item in queue.find(version, [subject]):
                card = build_card(User(), version, subject, item)
                data = {"notes": "\n".join(card.warnings)}
                for name, side in zip(SIDES, card.sides, strict=True):
                    data |= {name: side.term.text, f"{name}_details": _details(side, blind)}
                # A sampled merge measures the machine, so its opinion stays hidden.
                if item.band == ReviewItem.Band.AUDIT:
                    yield Question(subject, data, raters, [])
                else:
                    guess = "same" if item.chance >= 0.5 else "different"
                    choice = {"from_name": "verdict", "to_name": "left", "type": "choices"}
                    result = [choice | {"value": {"choices": [guess]}}]
                    score = round(max(item.chance, 1 - item.chance), 2)
                    yield Question(subject, data, raters, result, score)

    def take(self, answer: StudioAnswer, given: Json, user: User) -> None:
        terms = answers.terms_of(answer.subject)
        texts = dict(Term.objects.filter(pk__in=terms).values_list("pk", "text"))
        if [texts.get(term) for term in terms] != [given[side] for side in SIDES]:
            raise UserError(ALTERED)
        if not user.is_curator:
            raise UserError(f"{user.username} is not a curator.")
        verdict, comment = _read(given["result"])
        if answer.taken and _read(answer.taken["result"]) == (verdict, comment):
            return
        self.withdraw(answer, user)
        if any(
            vote.author == user.pk and vote.answer not in (verdict, "unsure")
            for vote in log.votes_on(answer.subject)
        ):
            raise UserError(f"{user.username} has answered otherwise in Termloom.")
        token = log.new_token()
        made = answers.answer_pair(
            user, answer.subject, verdict, Details(comment=comment, token=token)
        )
        # The same answer given in Termloom earlier is not Label Studio's to take back.
        answer.judgement = Judgement.objects.filter(pk=made, token=token).first()

    def withdraw(self, answer: StudioAnswer, user: User) -> None:
        if answer.judgement_id:
            log.undo(user, answer.judgement_id)
            answer.judgement = None


def _documents_being_rated() -> set[int]:
    """Anyone may read a task, so it quotes no text that any rater has yet to finish."""
    begun = Q(ratings__isnull=False, ratings__finished_at=None)
    passages = Passage.objects.filter(Q(finished__lt=F("needed")) | begun)
    texts = passages.values("gold_document__document__text_hash")
    return set(Document.objects.filter(text_hash__in=texts).values_list("pk", flat=True))


def _details(side: Side, blind: Collection[int]) -> str:
    others = [other.text for other in side.others]
    others += [f"and {side.hidden_terms} more"] * bool(side.hidden_terms)
    parts = [
        "; ".join([*side.types, *side.codes]),
        f"Also: {'; '.join(others)}" if others else "",
        *(f"“{c.before}{c.mention}{c.after}”" for c in side.contexts if c.document not in blind),
    ]
    return "\n\n".join(filter(None, parts))


def _read(result: list[Json]) -> tuple[str, str]:
    """The answer and its comment."""
    chosen: list[object] = []
    comments: list[object] = []
    for each in result:
        match each:
            case {"from_name": "verdict", "value": {"choices": list(choices)}}:
                chosen += choices
            case {"from_name": "comment", "value": {"text": list(lines)}}:
                comments += lines
    for name, wording in answers.ANSWERS.items():
        if chosen == [wording]:
            return name, " ".join(map(str, comments)).strip()
    raise UserError(gettext_noop("It does not hold exactly one of the answers."))
