"""Time and memory of `termloom run` on the 1,500 BC5CDR abstracts with MeSH. Linux only.

After the first run: one with nothing changed, two with a new threshold, one during which a
curator decides, a rollback, and one that keeps the models and takes in new documents.
"""

import json
import resource
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from benchmarks import harness
from tests.installation import Installation

NEW_DOCUMENTS = "biored/Dev.PubTator"


def used_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def megabytes(folder):
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20)


def measured(installation, *arguments):
    cpu = used_cpu()
    seconds, result = harness.timed(installation.run, *arguments)
    home = Path(installation.environment["TERMLOOM_HOME"])
    times = {"seconds": round(seconds, 1), "cpu_seconds": round(used_cpu() - cpu, 1)}
    return times | result | {"disk_mb": megabytes(home)}


def live_ids():
    """Each concept's id, by its terms."""
    from kg.graph import store
    from kg.models import Membership

    terms = defaultdict(set)
    members = Membership.objects.filter(version=store.live_version_id()).exclude(concept=None)
    for term, concept in members.values_list("term", "concept"):
        terms[concept].add(term)
    return {frozenset(own): concept for concept, own in terms.items()}


def with_ids_kept(action, *arguments):
    before, figures, after = live_ids(), action(*arguments), live_ids()
    unchanged = before.keys() & after.keys()
    kept = sum(before[terms] == after[terms] for terms in unchanged)
    return figures | {
        "unchanged_concepts": len(unchanged),
        "share_keeping_id": kept / len(unchanged),
    }


def decide():
    """Merge the best pair in the queue, and return its terms."""
    from curation import queue
    from curation.synonyms import answers
    from termloom.accounts.models import User

    curator, _ = User.objects.get_or_create(username="simulated", role="curator")
    _, [item] = queue.deal(answers.QUEUE, curator.pk, 1, queue.Filters())
    answers.answer_pair(curator, item.subject, "same")
    return {item.left, item.right}


def share_in_effect(pairs):
    concepts = live_ids()
    return sum(any(pair <= terms for terms in concepts) for pair in pairs) / len(pairs)


def run_while_deciding(installation, pairs, *options):
    """A decision every second, from the run's start to its end."""
    command = installation.command("run", "--json", *options)
    with subprocess.Popen(command, env=installation.environment, stdout=subprocess.PIPE) as run:
        while run.poll() is None:
            pairs.append(decide())
            time.sleep(1)
        result = json.load(run.stdout)
    return result | {"decisions": len(pairs), "share_in_the_result": share_in_effect(pairs)}


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options, data = parser.parse_args(), harness.public_data()
    settings = [f"--set={assignment}" for assignment in options.set]
    with harness.workplace(options.keep) as folder, Installation(folder / "home") as installation:
        figures, pairs = {}, []

        def step(*arguments):
            return measured(installation, *arguments)

        def rerun(*others):
            return with_ids_kept(step, "run", "--corpus=BC5CDR", *settings, *others)

        abstracts = sorted(data.glob("bc5cdr/*.PubTator.txt"))
        figures["import_corpus"] = step("import_corpus", *abstracts, "--name=BC5CDR")
        figures["import_vocabulary"] = step(
            "import_vocabulary", data / "vocabularies/mesh.tsv", "--name=MeSH"
        )
        first = ["--corpus=BC5CDR", *settings]
        estimate = installation.run("run", "--plan", *first)["estimated_seconds"]
        figures["run"] = step("run", *first) | {"estimated_seconds": estimate}
        harness.use_in_this_process(installation)
        figures["unchanged_rerun"] = rerun()
        figures["new_merge_threshold"] = rerun("--set=scorer.precision=0.9")
        figures["new_review_threshold"] = rerun("--set=review.band_low=0.68")
        figures["run_while_deciding"] = with_ids_kept(
            run_while_deciding, installation, pairs, *first, "--set=scorer.precision=0.92"
        )
        figures["rollback"] = with_ids_kept(step, "versions", "rollback")
        figures["rollback"]["share_of_decisions_kept"] = share_in_effect(pairs)
        figures["export_graph"] = step("export_graph", "-o", folder / "graph")
        figures["import_new_documents"] = step("import_corpus", data / NEW_DOCUMENTS, "--name=new")
        figures["keep_models"] = with_ids_kept(
            step, "run", "--keep-models", "--corpus=BC5CDR", "--corpus=new"
        )
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    harness.report(**figures, largest_process_mb=peak // 1024)


if __name__ == "__main__":
    main()
