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

__all__ = [
    "LIVE",
    "Change",
    "Decision",
    "Dispute",
    "Edit",
    "Exposure",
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
    "ReviewItem",
    "Ruling",
    "Status",
    "label_studio",
]
