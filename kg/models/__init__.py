from kg.models.graph import (
    Concept,
    ConceptState,
    FormerTerm,
    Graph,
    GraphVersion,
    Membership,
    Occurrence,
    SemanticType,
    Tagging,
    Term,
)
from kg.models.jobs import Job
from kg.models.sources import CorpusDocument, Document, Import, Source, VocabularyEntry

__all__ = [
    "Concept",
    "ConceptState",
    "CorpusDocument",
    "Document",
    "FormerTerm",
    "Graph",
    "GraphVersion",
    "Import",
    "Job",
    "Membership",
    "Occurrence",
    "SemanticType",
    "Source",
    "Tagging",
    "Term",
    "VocabularyEntry",
]
