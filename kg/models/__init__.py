from kg.models.graph import (
    ChangedConcept,
    Concept,
    ConceptState,
    FormerTerm,
    Graph,
    GraphVersion,
    Membership,
    SemanticType,
    Term,
)
from kg.models.jobs import Job, LogLine
from kg.models.occurrences import Correction, Dropped, Occurrence, Search, Sighting, Tagging
from kg.models.relations import ImportedTriple, MatchedEnd, PredictedTriple, RelationType, TripleEnd
from kg.models.searching import SearchGram, SearchPage
from kg.models.sources import CorpusDocument, Document, Import, Source, VocabularyEntry, Withdrawal

__all__ = [
    "ChangedConcept",
    "Concept",
    "ConceptState",
    "CorpusDocument",
    "Correction",
    "Document",
    "Dropped",
    "FormerTerm",
    "Graph",
    "GraphVersion",
    "Import",
    "ImportedTriple",
    "Job",
    "LogLine",
    "MatchedEnd",
    "Membership",
    "Occurrence",
    "PredictedTriple",
    "RelationType",
    "Search",
    "SearchGram",
    "SearchPage",
    "SemanticType",
    "Sighting",
    "Source",
    "Tagging",
    "Term",
    "TripleEnd",
    "VocabularyEntry",
    "Withdrawal",
]
