"""A run on the OHSUMED abstracts with Wikidata's triples, and a sample of its new 'may treat'.

MeSH's chemicals and disorders are the terms: no tagger is trained, and the encoder only briefly.
"""

import random
import resource

from benchmarks import bc5cdr, harness
from kg.types.scheme import types_in
from tests.installation import Installation

ABSTRACTS = "abstracts/ohsumed-first-20000-docs.tar.gz"
SAMPLED, SENTENCES = 50, 3
CUT_SHORT = {
    "tagger.steps": 0,
    "questions.most": 0,
    "encoder.steps": 60,
    "encoder.layers": 1,
    "scorer.crowd": 5000,
}


def import_names_and_triples(installation, folder):
    data, kept = harness.public_data(), {"type", "Chemical or Drug", *types_in("disorder")}
    lines = (data / "vocabularies/mesh.tsv").read_text("utf-8").splitlines()
    names = folder / "mesh.tsv"
    names.write_text("\n".join(line for line in lines if line.split("\t")[2] in kept), "utf-8")
    installation.run("import_vocabulary", names, "--name=MeSH")
    installation.run("import_triples", data / "triples/wikidata.tsv", "--name=Wikidata")


def sample(installation):
    harness.use_in_this_process(installation)
    from curation.relations import Origin, all_edges
    from curation.triples import evidence
    from kg.graph import lookup, store
    from mlpipeline.models import StageRun

    version = store.live_version()
    new = [e for e in all_edges(version.pk, "may treat") if e.source == Origin.PREDICTED]
    for number, edge in enumerate(random.Random(0).sample(new, min(SAMPLED, len(new))), 1):
        ends = edge.head, edge.tail
        states, terms = (f(version.pk, ends) for f in (lookup.states_of, evidence.terms_by_concept))
        print(f"{number}. {' may treat '.join(states[end].preferred.text for end in ends)}")
        asked = terms[edge.head], edge.relation, terms[edge.tail]
        for passage in evidence.predicted_passages(None, version.pk, *asked, SENTENCES):
            print(f"    {passage.chance:.2f} {' '.join(str(passage).split())}")
    stages = StageRun.objects.filter(job=version.job, name__in=["relations", "extraction"])
    reports = {stage.name: stage.report | {"losses": None} for stage in stages}
    return {"may treat that Wikidata lacks": len(new), **reports}


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        if not installation.home.exists():
            import_names_and_triples(installation, folder)
            installation.run("import_corpus", harness.public_data() / ABSTRACTS, "--name=OHSUMED")
        cut = (f"--set={key}={value}" for key, value in CUT_SHORT.items())
        installation.run("run", "--force", *cut, *bc5cdr.settings(options))
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        harness.report(**sample(installation), cpu_seconds=round(used.ru_utime + used.ru_stime))


if __name__ == "__main__":
    main()
