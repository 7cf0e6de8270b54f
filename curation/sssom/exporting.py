"""The standing decisions about pairs as one SSSOM mapping set."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from curation import log
from curation.models import Decision, ImportedMapping
from curation.sssom.predicates import LITERAL, WRITTEN
from kg import database
from kg.annotated.records import Losses
from kg.exporting import WriteRow, row_writer, text_file
from kg.graph import store
from kg.graph.identifiers import PREFIXED, code_curie, iri
from kg.models import Term
from kg.text.keys import tidy

COLUMNS = """subject_id subject_label subject_type predicate_id predicate_modifier object_id
    object_label object_type mapping_justification reviewer_label mapping_date comment"""
JUSTIFICATION = "semapv:ManualMappingCuration"
PREFIXES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
NO_LICENCE = "https://w3id.org/sssom/license/unspecified"


def declared(vocabulary: str, code: str, prefixes: dict[str, str]) -> str:
    """A vocabulary's id as a CURIE, whose prefix is added to `prefixes`."""
    curie = code_curie(vocabulary, code)
    prefix = curie.partition(":")[0]
    # A vocabulary's file does not say what its prefix stands for; the registry does.
    public, own = f"https://bioregistry.io/{prefix}:", iri(f"vocabularies/{prefix}/")
    prefixes.setdefault(prefix, public if PREFIXED.fullmatch(code) else own)
    return curie


def begin(
    file: TextIO, name: str, columns: str, prefixes: dict[str, str], losses: Losses
) -> WriteRow:
    """Writes a mapping set's metadata and header."""
    import yaml

    metadata = {
        "curie_map": prefixes | PREFIXES,
        "license": NO_LICENCE,
        "mapping_set_id": iri(name),
        "mapping_set_title": "Decisions made in Termloom",
        "mapping_set_version": str(log.position()),
    }
    file.writelines(f"#{line}\n" for line in yaml.safe_dump(metadata).splitlines())
    return row_writer(file, columns.split(), losses)


def _ids(version: int | None, terms: Iterable[int], prefixes: dict[str, str]) -> dict[int, str]:
    """The vocabulary id of each term that has one."""
    return {
        term: declared(min(member.codes)[0], min(member.codes)[1], prefixes)
        for chunk in database.chunks(terms)
        for term, member in store.load_members(version or 0, terms=chunk).items()
        if member.codes
    }


def _end(term: Term, id_: str, losses: Losses) -> tuple[str, str, str]:
    losses["senses of bare terms in SSSOM"] += bool(term.sense and not id_)
    return id_, tidy(term.text), "" if id_ else LITERAL


def write_sssom(path: Path, decisions: Sequence[Decision], losses: Losses) -> int:
    """Raters who agree share a row. An imported decision keeps the reviewers that it came with."""
    agreed: dict[tuple[int, int | None, str], list[Decision]] = defaultdict(list)
    for decision in decisions:
        agreed[decision.left_id, decision.right_id, decision.verdict].append(decision)
    prefixes: dict[str, str] = {}
    terms = sorted({term for key in agreed for term in key[:2] if term})
    ids = _ids(store.live_version_id(), terms, prefixes)
    named = dict(
        ImportedMapping.objects.exclude(judgement=None).values_list("judgement", "reviewers")
    )
    with text_file(path) as file:
        write = begin(file, "mappings", COLUMNS, prefixes, losses)
        for alike in agreed.values():
            left, right, judgements = alike[0].left, alike[0].right, [d.judgement for d in alike]
            assert right
            own = [ids.get(term.pk, "") for term in (left, right)]
            if own[0] == own[1]:  # The decision is about two names of one id.
                own = ["", ""]
            people = (name for j in judgements for name in named.get(j.pk) or [j.reviewer])
            write(
                [
                    *_end(left, own[0], losses),
                    *WRITTEN[alike[0].verdict],
                    *_end(right, own[1], losses),
                    JUSTIFICATION,
                    "|".join(dict.fromkeys(people)),
                    judgements[-1].created_at.date().isoformat(),
                    tidy(" ".join(judgement.comment for judgement in judgements)),
                ]
            )
    return len(agreed)
