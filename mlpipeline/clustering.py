"""Groups a list of terms with the installation's synonym models, leaving the graph alone."""

import math
from pathlib import Path
from typing import Any

from kg import jobs
from kg.errors import UserError
from kg.exporting import replacing_file, write_tsv
from kg.models import Job
from kg.readers.vocabularies import read_term_list
from kg.text.keys import term_key
from mlpipeline import config, pruning
from mlpipeline.choices import Choices
from mlpipeline.recipes import Overrides
from mlpipeline.runner import Runner
from mlpipeline.stages import tables
from termloom.accounts.access import require_unless_command
from termloom.accounts.models import Role, User

SMALLEST_CROWD = 4096


def create_clustering(
    author: User | None, recipe: str | None = None, overrides: Overrides | None = None, **paths: Any
) -> Job:
    """With the live run's recipe and settings, unless others are given. It needs its `files`."""
    require_unless_command(author, Role.CURATOR)
    live = Choices.of_live_run()
    arguments = {"recipe": recipe or live.recipe, "overrides": live.overrides | (overrides or {})}
    return jobs.create(
        "cluster", "Cluster terms", cluster, author, **{"files": []} | paths | arguments
    )


def cluster(
    reporter: jobs.Reporter, files: list[str], output: str, recipe: str, overrides: Overrides
) -> dict[str, Any]:
    texts = list(dict.fromkeys(read_term_list(files)))
    if not texts:
        raise UserError(f"{Path(files[0]).name}: no terms found")
    # Rounded, so that lists of like size share one calibration.
    crowd = max(2 ** round(math.log2(len(texts))), SMALLEST_CROWD)
    runner = Runner(reporter, config.resolve(recipe, {"scorer.crowd": crowd} | overrides))
    with replacing_file(Path(output)) as target:
        runner.read_sources("vocabulary", "types", "decisions")
        reports = [runner.run(name).report for name in ("seeds", "encoder", "scorer")]
        seeds = runner.made["seeds"].table("seeds").filter(sense="")
        listed = dict(seeds.select("key", "codes").iter_rows())
        terms = (
            (text, "", listed.get(term_key(text), []), 0, None, "listed", "{}", False, "{}")
            for text in texts
        )
        runner.add_table("discovery", tables.table(tables.TERMS, terms), stored_as="terms")
        # Close Chinese terms are only ever queued, and here there is no queue.
        runner.add_table("chinese_pairs", tables.table(tables.DOUBTS, []), stored_as="doubts")
        runner.run("neighbours")
        reports += [runner.run(name).report for name in ("pairs", "grouping")]
        numbers: dict[int, int] = {}
        groups = runner.made["grouping"].table("groups")["group"]
        write_tsv(
            target,
            [],
            zip(texts, (numbers.setdefault(g, len(numbers) + 1) for g in groups), strict=True),
        )
    pruning.prune_artifacts(reporter)
    notes = [report["note"] for report in reports if "note" in report]
    return {"terms": len(texts), "groups": len(numbers), "notes": notes}
