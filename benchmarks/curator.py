"""True pairs that a faultless curator recovers: from the real queue, and from the band at random.

Both start from the machine's groups of held-out terms.
"""

import json
import random
from pathlib import Path

import numpy as np

from benchmarks import harness, held_out
from kg.graph.partition import Partition
from mlpipeline import config
from mlpipeline.artifacts import Artifact
from mlpipeline.synonyms.encoder import Encoder
from tests.installation import Installation

DECISIONS = 1000
SHUFFLES = 20


class Recovery:
    """Groups of term positions, and the true pairs that each answer has added up to."""

    def __init__(self, concepts, groups):
        self.concepts, self.gained = concepts, [0]
        self.partition, first = Partition(range(len(concepts))), {}
        for term, group in enumerate(groups):
            self.partition.merge(first.setdefault(group, term), term)

    def answer(self, a, b):
        same, gain = self.concepts[a] == self.concepts[b], 0
        if same and not self.partition.together(a, b):
            left, right = self.partition.group(a), self.partition.group(b)
            gain = sum(self.concepts[x] == self.concepts[y] for x in left for y in right)
            self.partition.merge(a, b)
        self.gained.append(self.gained[-1] + gain)
        return "same" if same else "different"


def latest_grouping():
    """The last `cluster` job's grouping, and the artifacts that it was made from."""
    from mlpipeline.models import StageRun
    from mlpipeline.runner import artifact_store

    root = artifact_store().root
    folder = root / StageRun.objects.filter(name="grouping").latest("pk").artifact
    inputs = json.loads((folder / "recipe.json").read_text())["inputs"]
    return Artifact(folder), {name: Artifact(root / key) for name, key in inputs.items()}


def from_the_queue(terms, grouping, recovery):
    from curation import queue
    from curation.answering import Details
    from curation.synonyms import answers
    from kg.graph import store
    from termloom.accounts.models import User
    from tests.graphs import publish_tables

    publish_tables(terms, grouping.table("groups"), grouping.table("doubts"))
    ids = store.ensure_terms(terms.select("text", "sense").iter_rows())
    position = {term: row for row, term in enumerate(ids)}
    curator = User.objects.create(username="simulated", role="curator")
    for _ in range(DECISIONS):
        _, [item] = queue.deal(answers.QUEUE, curator.pk, 1, queue.Filters())
        verdict = recovery.answer(position[item.left], position[item.right])
        answers.answer_pair(curator, item.subject, verdict, Details())
    return recovery.gained


def band_pairs(vectors, settings):
    """Every pair in the band, by exact search."""
    pairs = []
    for a, vector in enumerate(vectors):
        cosines = vectors[:a] @ vector
        inside = np.flatnonzero((cosines >= settings.band_low) & (cosines <= settings.band_high))
        pairs += [(a, b) for b in inside.tolist()]
    return pairs


def at_random(pairs, start):
    """The mean over shuffles. A band that runs out stays where it got to."""
    curves = []
    for seed in range(SHUFFLES):
        recovery = Recovery(*start)
        for a, b in random.Random(seed).sample(pairs, min(len(pairs), DECISIONS)):
            recovery.answer(a, b)
        curves.append(np.pad(recovery.gained, (0, DECISIONS + 1 - len(recovery.gained)), "edge"))
    return np.mean(curves, axis=0).round().astype(int).tolist()


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("vocabulary", choices=held_out.VOCABULARIES)
    parser.add_argument("--plot", type=Path, help="write the curves to this image file")
    held_out.add_options(parser)
    options = parser.parse_args()
    split = held_out.Split(options.vocabulary, options.development)
    with harness.workplace(None) as folder, Installation(folder / "home") as installation:
        if options.keep:  # The models are reused, and the decisions never are.
            kept = options.keep.resolve() / options.vocabulary / "home" / "artifacts"
            kept.mkdir(parents=True, exist_ok=True)
            (folder / "home").mkdir()
            (folder / "home" / "artifacts").symlink_to(kept)
        split.install(installation, folder)
        split.cluster(installation, folder, options.set)
        harness.use_in_this_process(installation)
        grouping, inputs = latest_grouping()
        terms = inputs["discovery"].table("terms")
        start = [split.truth[text] for text in terms["text"]], grouping.table("groups")["group"]
        queue = from_the_queue(terms, grouping, Recovery(*start))
        vectors = Encoder(inputs["encoder"].folder / "model").encode(terms["text"].to_list())
    review = config.resolve(overrides=config.parse_assignments(options.set)).review
    band, machine = band_pairs(vectors, review), Recovery(*start).partition
    unmerged = [pair for pair in band if not machine.together(*pair)]
    curves = {
        "the queue": queue,
        "the band's unmerged pairs, at random": at_random(unmerged, start),
        "the whole band, at random": at_random(band, start),
    }
    if options.plot:
        harness.plot(
            options.plot,
            {name: dict(enumerate(curve)) for name, curve in curves.items()},
            xlabel="Decisions",
            ylabel="True pairs recovered",
            title=f"Held-out concepts: {options.vocabulary}",
        )
    harness.report(
        vocabulary=options.vocabulary,
        pairs_in_the_band=len(band),
        unmerged=len(unmerged),
        true_pairs_recovered={
            name: {count: curve[count] for count in (DECISIONS // 10, DECISIONS // 2, DECISIONS)}
            for name, curve in curves.items()
        },
    )


if __name__ == "__main__":
    main()
