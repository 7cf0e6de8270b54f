"""Fills the installation in TERMLOOM_HOME with a large graph, written straight into its tables.

Its terms are HPO's names, numbered once they run out. Half of the concepts have a vocabulary id,
half have a finer type, and one id in twenty is retired.
"""

import sys

import django

from kg.readers.vocabularies import read_vocabulary
from kg.text.keys import term_key
from termloom import demo

TERMS_PER_CONCEPT = 2
CONCEPTS_PER_RETIRED = 20
DISEASE = "Disease or Syndrome"


def main(size):
    django.setup()
    from kg import database
    from kg.graph import search_index, store
    from kg.graph.members import Member, Summary
    from kg.models import Concept, FormerTerm, Graph, GraphVersion, Job, Tagging, Term

    names = sorted({term_key(entry.text) for entry in read_vocabulary([demo.ontology_path()])})
    count = size // TERMS_PER_CONCEPT
    terms, concepts = range(1, count * TERMS_PER_CONCEPT + 1), range(1, count + 1)
    retired = range(count + 1, count + count // CONCEPTS_PER_RETIRED + 1)
    job = Job.objects.create(kind="run", title="Generated", status="finished")
    version = GraphVersion.objects.create(job=job, tagging=Tagging.objects.create(job=job))

    def term_row(n):
        text = f"{names[n % len(names)]} ({n // len(names)})"
        return "en", text, term_key(text), ""

    def member(n):
        # A concept's terms lie far apart in the table, as they do after a real run.
        concept = (n - 1) % count + 1
        codes = [["generated", f"G:{concept}"]] * (concept % 2)
        return Member(n, "", concept, "discovered", n % 7, codes, {DISEASE: 1}, concept=concept)

    def summary(n):
        return Summary(n, [DISEASE], TERMS_PER_CONCEPT, 6, ["Cell"] * (n % 2))

    with database.writing():
        database.insert(Term, "language text key sense", map(term_row, terms))
        database.insert(Concept, "id founders", ((n, []) for n in [*concepts, *retired]))
        store.insert_members(version.pk, map(member, terms))
        store.insert_concepts(version.pk, {n: summary(n) for n in concepts})
        database.insert(FormerTerm, "concept_id term_id", ((n, n) for n in retired))
        Graph.objects.update(live=version, last_concept_id=retired.stop - 1)
    database.refresh_statistics()
    search_index.build(version.pk)


if __name__ == "__main__":
    main(int(sys.argv[1]))
