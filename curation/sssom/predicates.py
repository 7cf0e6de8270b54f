"""What SSSOM's predicates say in the terms of a verdict."""

from curation.verdicts import Verdict

LITERAL, NOT = "rdfs literal", "Not"
EXACT = "skos:exactMatch"
# A verdict speaks of the subject and SKOS of the object: a broader subject has a narrowMatch.
WRITTEN: dict[str, tuple[str, str]] = {
    Verdict.SAME: (EXACT, ""),
    Verdict.DIFFERENT: (EXACT, NOT),
    Verdict.BROADER: ("skos:narrowMatch", ""),
    Verdict.NARROWER: ("skos:broadMatch", ""),
}
_NAMES = {
    Verdict.SAME: "skos:exactMatch owl:equivalentClass owl:sameAs oboInOwl:hasExactSynonym",
    Verdict.DIFFERENT: "owl:differentFrom owl:disjointWith",
    Verdict.BROADER: "skos:narrowMatch sssom:superClassOf oboInOwl:hasNarrowSynonym",
    Verdict.NARROWER: "skos:broadMatch rdfs:subClassOf oboInOwl:hasBroadSynonym",
    # Worth a curator's look, but no decision.
    Verdict.UNSURE: (
        "skos:closeMatch skos:relatedMatch oboInOwl:hasDbXref oboInOwl:hasRelatedSynonym"
    ),
}
_READ = {name.casefold(): verdict for verdict, own in _NAMES.items() for name in own.split()}


def verdict_of(predicate: str, negated: bool) -> Verdict | None:
    """Only 'not the same' is a verdict: 'not broader' leaves every other open."""
    verdict = _READ.get(predicate.casefold())
    if negated:
        return Verdict.DIFFERENT if verdict == Verdict.SAME else None
    return verdict
