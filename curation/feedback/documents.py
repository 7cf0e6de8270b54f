"""Which documents may go into training data."""

from collections.abc import Collection

from django.db.models import F

from curation.gold import blindness
from curation.models import Passage
from kg import database
from kg.models import Document
from termloom.accounts.models import User


class Sieve:
    """Holds back the dev and test sides, and whatever any rater may not see marks on yet.

    Any rater, and not only the one who asks: files are passed around, and train models.
    """

    def __init__(self) -> None:
        raters = User.objects.filter(rater__isnull=False).distinct()
        self.blind = {document for user in raters for document in blindness.hidden_from(user)}
        # Those who will rate these may have no account yet, or work in Label Studio.
        unfinished = Passage.objects.filter(finished__lt=F("needed"))
        texts = unfinished.values("gold_document__document__text_hash")
        self.blind.update(Document.objects.filter(text_hash__in=texts).values_list("pk", flat=True))
        self.withheld: dict[str, set[int]] = {"held-out documents": set(), "blind documents": set()}

    def passing(self, documents: Collection[int]) -> list[int]:
        wanted = set(documents)
        training = {
            pk
            for chunk in database.chunks(wanted)
            for pk, side in Document.objects.filter(pk__in=chunk).values_list("pk", "side")
            if side == Document.Side.TRAIN
        }
        self.withheld["held-out documents"] |= wanted - training
        self.withheld["blind documents"] |= training & self.blind
        return sorted(training - self.blind)
