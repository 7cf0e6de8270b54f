"""Is-a and part-of from OBO, and the UMLS's MRREL.RRF."""

import re
from collections.abc import Iterator

from kg.readers import reports
from kg.readers.files import InputFile
from kg.readers.triples.records import End, Triple, meanings
from kg.readers.vocabularies.obo import obo_names, obo_terms
from kg.readers.vocabularies.umls import rrf_rows
from kg.relations.scheme import IS_A

MRREL_COLUMNS = 16
MRREL_LINE = re.compile(r"C\w\d+\|[^|\n]*\|[A-Z]+\|[A-Z]+\|C\w\d+\|")
PART_OF = ("part_of", "BFO:0000050")
# By RELA. A bare parent or child is left out: many hierarchies, MeSH's too, are not is-a.
_RELAS = meanings(
    {
        IS_A: ("isa", "inverse_isa"),
        "part of": ("part_of anatomic_structure_is_physical_part_of", "has_part"),
        "may treat": ("may_treat", "may_be_treated_by"),
        "involved in": (
            "gene_plays_role_in_process gene_product_plays_role_in_biological_process",
            "",
        ),
        "found in taxon": ("gene_found_in_organism gene_product_has_organism_source", ""),
        "active ingredient in": ("active_ingredient_of", "has_active_ingredient"),
        "expressed in": ("gene_product_expressed_in_tissue", ""),
        "may cause": (
            "cause_of causative_agent_of induces",
            "due_to has_causative_agent induced_by",
        ),
        "encoded by": ("gene_product_encoded_by_gene", "gene_encodes_gene_product"),
    }
)


def read_obo(file: InputFile, relation: str) -> Iterator[Triple]:
    """Each end has its name too, by which a term that no vocabulary lists is found."""
    names, links = {}, []
    for frame in obo_terms(file):
        code = str(frame.id)
        names[code] = next(iter(obo_names(frame)), "")
        for clause in frame:
            if clause.raw_tag() == "is_a":
                links.append((code, IS_A, str(clause.term)))
            elif clause.raw_tag() == "relationship" and str(clause.typedef) in PART_OF:
                links.append((code, "part of", str(clause.term)))
            elif clause.raw_tag() == "relationship":
                reports.skip("other relations")
    for head, name, tail in links:
        yield Triple(End(head, names[head]), name, End(tail, names.get(tail, "")))


def read_mrrel(file: InputFile, relation: str) -> Iterator[Triple]:
    """A row says how its second concept stands to its first."""
    name = file.path.name.upper()
    if file.is_member and file.suffix == ".rrf" and not name.startswith("MRREL"):
        reports.skip("other files of the UMLS")
        return
    if not MRREL_LINE.match(file.head):
        raise file.error(1, "expected the rows of MRREL.RRF")
    for row in rrf_rows(file, MRREL_COLUMNS):
        if row[14] not in ("N", ""):
            reports.skip("obsolete or suppressed")
        elif meaning := _RELAS.get(row[7]):
            yield meaning.between(End(f"UMLS:{row[4]}", ""), End(f"UMLS:{row[0]}", ""))
        else:
            reports.skip("other relations")
