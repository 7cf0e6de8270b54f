"""Cross-validation of the tagger on a gold set, by whole documents."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from curation.gold import marked
from curation.models import GoldDocument, GoldSet
from kg import jobs
from kg.errors import UserError
from kg.models import Job
from mlpipeline import config, pruning
from mlpipeline.gold_training import Lessons, frozen_to_learn
from mlpipeline.recipes import Overrides
from mlpipeline.stages import GOLD_TAGGER
from mlpipeline.validation_reports import predictions_of, report_on, version_of
from termloom.accounts.models import User

KIND = "validate"
MOST_FOLDS = 30


class Fold(NamedTuple):
    scored: list[int]
    unused: list[int]


def _drawn(documents: Mapping[int, GoldDocument], count: int, seed: int) -> list[Fold]:
    """Copies and revisions of a document stay together."""
    together: dict[int, list[int]] = defaultdict(list)
    first_with: dict[str, int] = {}
    for pk, each in sorted(documents.items(), key=lambda row: row[1].document.text_hash):
        first = first_with.get(
            each.document.text_hash, first_with.get(each.document.identifier, pk)
        )
        first_with |= {each.document.text_hash: first, each.document.identifier: first}
        together[first].append(pk)
    if not 2 <= count <= min(len(together), MOST_FOLDS):
        most = min(len(together), MOST_FOLDS)
        raise UserError(_("Choose from 2 to %(most)d folds.") % {"most": most})
    groups = random.Random(seed).sample(list(together.values()), len(together))
    return [Fold([pk for group in groups[n::count] for pk in group], []) for n in range(count)]


def _listed(documents: Mapping[int, GoldDocument], text: str) -> Iterator[Fold]:
    """A fold a line: the ids to score, and after a '|' any that are not to be trained on."""
    named: dict[str, list[int]] = defaultdict(list)
    for pk, each in documents.items():
        named[each.document.identifier].append(pk)
    for line in filter(str.strip, text.splitlines()):
        scored, unused = (re.findall(r"[^\s,;]+", part) for part in line.partition("|")[::2])
        if unknown := [name for name in scored + unused if name not in named]:
            raise UserError(_("The set has no finished document '%(id).80s'.") % {"id": unknown[0]})
        fold = Fold(*([pk for name in part for pk in named[name]] for part in (scored, unused)))
        texts = {documents[pk].document.text_hash for pk in fold.scored}
        copies = {pk for pk, each in documents.items() if each.document.text_hash in texts}
        fold.unused.extend(sorted(copies - {*fold.scored, *fold.unused}))
        if (
            not scored
            or {*scored} & {*unused}
            or len({*fold.scored, *fold.unused}) == len(documents)
        ):
            raise UserError(_("Each fold needs documents to score, and others to train on."))
        yield fold


def create_validation(
    gold_set: GoldSet,
    overrides: Overrides,
    folds: int = 5,
    splits: str = "",
    author: User | None = None,
) -> Job:
    """`splits` lists the folds, which are otherwise drawn."""
    version = frozen_to_learn(gold_set, overrides, author)
    finished = marked.frozen(version).keys()
    documents = {pk: each for pk, each in marked.documents_of(gold_set).items() if pk in finished}
    seed = config.for_gold("en", overrides).seed
    if (
        len(chosen := list(_listed(documents, splits)) or _drawn(documents, folds, seed))
        > MOST_FOLDS
    ):
        raise UserError(_("Choose from 2 to %(most)d folds.") % {"most": MOST_FOLDS})
    given = {"gold_set_id": gold_set.pk, "number": version.number, "overrides": overrides}
    return jobs.create(
        KIND, f"Cross-validate on {version}", validate, author, folds=chosen, **given
    )


def resume(job: Job) -> Job:
    jobs.notice_interruptions()
    if job.kind == KIND:
        version_of(job)
    if job.kind != KIND or not jobs.reopen(job):
        raise UserError(_("Only a cross-validation that stopped early can be resumed."))
    return job


def validate(
    reporter: jobs.Reporter,
    gold_set_id: int,
    number: int,
    overrides: Overrides,
    folds: Sequence[Sequence[list[int]]],
) -> dict[str, Any]:
    """A fold that an earlier attempt finished is not trained again."""
    version = version_of(reporter.job)
    lessons, done = Lessons(reporter, version, overrides), predictions_of(reporter.job)
    for n, (scored, unused) in enumerate(folds, 1):
        if n not in done:
            name, title = f"fold-{n}", f"Fold {n} of {len(folds)}"
            stage = replace(GOLD_TAGGER, name=name, title=title, function="gold:fold", model="")
            lessons.run(stage, scored, unused)
    pruning.prune_artifacts(reporter)
    found = report_on(reporter.job)
    micro = found["mean"]["micro"]
    return {
        "f1": micro["f1"],
        "deviation": found["deviation"]["micro"]["f1"],
        "pooled_f1": found["pooled"]["micro"]["f1"],
        "gold_set": gold_set_id,
    }
