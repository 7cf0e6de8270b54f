from curation.models import label_studio
from curation.models.gold import (
    Dispute,
    Edit,
    Exposure,
    FrozenDocument,
    GoldDocument,
    GoldSet,
    GoldVersion,
    Passage,
    Prediction,
    Rater,
    Rating,
    Ruling,
)
from curation.models.leading import Assignment, Reversion, Reverted
from curation.models.mappings import ImportedMapping
from curation.models.releases import Release
from curation.models.review import (
    LIVE,
    Change,
    Decision,
    Judgement,
    Queue,
    QueueCount,
    ReviewItem,
    Status,
)
from curation.models.terminology import FilledSheet, SavedView, Subset, SubsetMember, Suggestion

__all__ = [
    "LIVE",
    "Assignment",
    "Change",
    "Decision",
    "Dispute",
    "Edit",
    "Exposure",
    "FilledSheet",
    "FrozenDocument",
    "GoldDocument",
    "GoldSet",
    "GoldVersion",
    "ImportedMapping",
    "Judgement",
    "Passage",
    "Prediction",
    "Queue",
    "QueueCount",
    "Rater",
    "Rating",
    "Release",
    "Reversion",
    "Reverted",
    "ReviewItem",
    "Ruling",
    "SavedView",
    "Status",
    "Subset",
    "SubsetMember",
    "Suggestion",
    "label_studio",
]
