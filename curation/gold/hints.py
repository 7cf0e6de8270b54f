"""What an annotator is shown beside a passage: offers before they finish, and practice results."""

from curation.gold import blindness, comparison, progress
from curation.models import Prediction, Rating
from kg import instances
from kg.text.spans import Counts, Mark, Span

Mistakes = list[tuple[Span | None, ...]]  # the annotator's span and the right one


def suggestions(rating: Rating) -> list[Mark]:
    """Practice is scored, so it gets none."""
    machine, passage = rating.rater.gold_set.suggestions, rating.passage
    found = instances.first(
        {"p": Prediction},
        "FROM curation_prediction p WHERE p.gold_document_id = :document AND p.machine = :machine",
        document=passage.gold_document_id,
        machine=str(machine),
    )
    if not found or rating.practice_id:
        return []
    prediction: Prediction = found[0]
    labels = rating.rater.gold_set.label_names
    return [Mark(*s, machine) for s in prediction.spans if passage.holds(s) and s.label in labels]


def labelled_elsewhere(rating: Rating) -> dict[str, str]:
    """The labels that the annotator gave to strings in the document's other passages."""
    gold_document = rating.passage.gold_document
    if rating.passage.is_whole_document:
        return {}
    others = rating.rater.ratings.filter(passage__gold_document=gold_document).exclude(pk=rating.pk)
    text = gold_document.document.text
    return {text[span.start : span.end]: span.label for other in others for span in other.spans}


def practice_result(rating: Rating) -> tuple[Counts | None, Mistakes] | None:
    """For finished practice. It shows the answers, so the annotator is no longer blind to them."""
    document = rating.passage.gold_document.document
    is_due = rating.practice_id and rating.finished_at
    if not (is_due and blindness.reveal(rating.rater.user, [document])):
        return None
    wrong = comparison.differing(rating.spans, progress.practice_answers(rating))
    return progress.practice_score([rating]), wrong
