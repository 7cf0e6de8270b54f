"""The log of what people decided, and the queue of what to ask them."""

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy, pgettext_lazy

from curation.verdicts import Verdict
from kg.models import GraphVersion, Term


class Status(models.TextChoices):
    WAITING = "waiting", gettext_lazy("waiting for other raters")
    STANDING = "standing", gettext_lazy("in effect")
    DISPUTED = "disputed", gettext_lazy("waiting for an adjudicator")
    OVERRULED = "overruled", pgettext_lazy("decision", "Overruled")
    UNDONE = "undone", pgettext_lazy("decision", "Undone")


LIVE = (Status.WAITING, Status.STANDING, Status.DISPUTED)


class Judgement(models.Model):
    """One act of one person. Rows are never changed or deleted; ids are in commit order."""

    class Action(models.TextChoices):
        ANSWER = "answer", pgettext_lazy("judgement", "Answer")
        MERGE = "merge", pgettext_lazy("judgement", "Merge")
        SPLIT = "split", pgettext_lazy("judgement", "Split")
        MOVE = "move", pgettext_lazy("judgement", "Move")
        ADD = "add", gettext_lazy("add a term")
        REJECT = "reject", gettext_lazy("not a term")
        PREFER = "prefer", gettext_lazy("set the preferred term")
        RETYPE = "retype", gettext_lazy("set the types")
        RESTORE = "restore", gettext_lazy("restore a dropped term")
        CREATE = "create", gettext_lazy("create a concept")
        STATUS = "status", gettext_lazy("set the status")
        DEFINE = "define", pgettext_lazy("judgement", "Define")
        NOTE = "note", pgettext_lazy("judgement", "Note")
        PARENT = "parent", gettext_lazy("set a parent")
        UNPARENT = "unparent", gettext_lazy("remove a parent")
        MAP = "map", pgettext_lazy("judgement", "Map")
        RELATE = "relate", gettext_lazy("decide a relation")
        RULING = "ruling", pgettext_lazy("judgement", "Ruling")
        UNDO = "undo", pgettext_lazy("judgement", "Undo")
        RECOUNT = "recount", gettext_lazy("lower the number of raters")

    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT)
    action = models.CharField(max_length=12, choices=Action)
    # The question from a queue, such as "synonym:12:34", and the answer to it.
    subject = models.CharField(max_length=100, blank=True, db_index=True)
    answer = models.CharField(max_length=20, blank=True)
    raters = models.SmallIntegerField(default=1)
    # What the queue knew when it asked: band, cosine, chance.
    evidence = models.JSONField(default=dict)
    pattern = models.CharField(max_length=200, blank=True, db_index=True)  # as on ReviewItem
    comment = models.TextField(blank=True)
    # One for each form sent, so that sending it twice records it once.
    token = models.CharField(max_length=40, db_index=True)
    undoes = models.OneToOneField("self", models.PROTECT, null=True, related_name="undone_by")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def reviewer(self) -> str:
        """Its author, unless it came in a spreadsheet that somebody else filled in."""
        return self.evidence.get("reviewer") or self.author.username


class Decision(models.Model):
    """One statement about terms. Only `status` changes, and it repeats its latest Change."""

    judgement = models.ForeignKey(Judgement, models.PROTECT, related_name="decisions")
    verdict = models.CharField(max_length=20, choices=[(v.value, v.value) for v in Verdict])
    left = models.ForeignKey(Term, models.PROTECT, related_name="+")
    right = models.ForeignKey(Term, models.PROTECT, null=True, related_name="+")
    value = models.JSONField(null=True)
    derived = models.BooleanField(default=False)
    status = models.CharField(max_length=12, choices=Status)

    class Meta:
        indexes = [
            models.Index(
                fields=["judgement"], condition=models.Q(status="disputed"), name="disputed"
            )
        ]


class Change(models.Model):
    """A judgement moved a decision between statuses. Replaying these gives any past state."""

    cause = models.ForeignKey(Judgement, models.PROTECT, related_name="changes")
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="changes")
    before = models.CharField(max_length=12, choices=Status, blank=True)
    after = models.CharField(max_length=12, choices=Status)


class Queue(models.Model):
    """A kind of review, and how many people must give the same answer."""

    name = models.CharField(max_length=20, primary_key=True)
    raters = models.SmallIntegerField(default=1)
    guidelines = models.TextField(blank=True)


class QueueCount(models.Model):
    version = models.ForeignKey(GraphVersion, models.PROTECT)
    queue = models.ForeignKey(Queue, models.PROTECT)
    open = models.BigIntegerField()


class ReviewItem(models.Model):
    """A question that a version raises. It belongs to the version; its answers do not."""

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        IMPLIED = "implied"

    class Band(models.TextChoices):
        NEAR = "near", gettext_lazy("in the band")
        ABOVE = "above", gettext_lazy("above the band")
        BELOW = "below", gettext_lazy("below the band")
        AUDIT = "audit", gettext_lazy("sampled automatic merges")
        IMPORTED = "imported", gettext_lazy("imported from SSSOM")
        WRITTEN = "written", gettext_lazy("written as if the same")
        JOINING = "joining", gettext_lazy("would join an approved concept")
        LEAVING = "leaving", gettext_lazy("would leave an approved concept")

    version = models.ForeignKey(GraphVersion, models.PROTECT, db_index=False)
    queue = models.ForeignKey(Queue, models.PROTECT, db_index=False)
    subject = models.CharField(max_length=100)
    left = models.ForeignKey(Term, models.PROTECT, related_name="+", db_index=False)
    right = models.ForeignKey(Term, models.PROTECT, null=True, related_name="+", db_index=False)
    state = models.CharField(max_length=10, choices=State)
    band = models.CharField(max_length=8, choices=Band, blank=True)
    language = models.CharField(max_length=8)
    left_type = models.CharField(max_length=100)
    right_type = models.CharField(max_length=100)
    reason = models.CharField(max_length=100)  # why it is asked; of a translation, its round trip
    pattern = models.CharField(max_length=200)  # items that share one teach each other
    cosine = models.FloatField()
    prior = models.FloatField()  # the model's chance of "yes"
    chance = models.FloatField()  # the same after answers to items of its pattern
    benefit = models.FloatField()  # for a boundary or a new term, its number of places
    priority = models.FloatField()
    holder = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    held_until = models.FloatField(null=True)  # seconds since the epoch

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "subject"], name="unique_item")]
        indexes = [
            models.Index(fields=["version", "queue", "state", "-priority"], name="item_order"),
            models.Index(fields=["version", "band", "state", "-priority"], name="item_band"),
            models.Index(fields=["version", "left"], name="item_left"),
            models.Index(fields=["version", "right"], name="item_right"),
            models.Index(fields=["version", "pattern", "state", "-priority"], name="item_pattern"),
            models.Index(
                fields=["version", "held_until"],
                condition=models.Q(held_until__isnull=False),
                name="item_held",
            ),
        ]
