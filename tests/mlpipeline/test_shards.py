"""A corpus gives the same tables however it is cut, and on a cluster as on one machine."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kg import jobs
from kg.errors import UserError
from mlpipeline import executor, lineage
from mlpipeline.executor import Executor
from mlpipeline.progress import silent
from mlpipeline.stages import STAGES, encoding, shards, translation
from tests import graphs, triples
from tests.dask_cluster import dask_cluster
from tests.installation import free_port
from tests.mlpipeline.test_relations import listing

pytestmark = pytest.mark.django_db

AGAIN = {"keep_models": True, "redo": "sentences"}


def outputs():
    """Every table that the live run's stages wrote, and the term vectors."""
    made = lineage.artifacts_of(graphs.run_of("live"))
    found = {
        f"{name}/{file.stem}": pl.read_parquet(file)
        for name in made.keys() & STAGES.keys()
        for file in made[name].folder.glob("*.parquet")
    }
    with np.load(made["neighbours"].folder / "vectors.npz") as arrays:
        return found | {"vectors": pl.DataFrame(arrays["vectors"])}


def cut_finely(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 600)
    for module in (encoding, translation):
        monkeypatch.setattr(module, "TERMS_AT_ONCE", 4)


def test_many_shards_give_what_one_gives(relating, write, monkeypatch):
    listing(write)
    # In int8, a sentence's rounding depends on the others in its batch.
    exact = {"tagging.arithmetic": "float32", "tagger.steps": 120}
    relating(more=exact)
    whole, graph = outputs(), triples.graph()
    cut_finely(monkeypatch)
    assert not relating(more=exact, **AGAIN)["tagging"].reused
    assert len(whole["tagging/tagging"]) > 100 and len(whole["extraction/predictions"])
    for name, table in outputs().items():
        if not name.startswith("extraction"):
            assert_frame_equal(table, whole[name], abs_tol=1e-3)
    assert triples.graph() == graph


def test_a_cluster_that_loses_a_worker_gives_what_one_machine_gives(
    relating, write, translation_settings, monkeypatch, settings, tmp_path
):
    listing(write)
    cut_finely(monkeypatch)
    more = translation_settings | {"tagger.steps": 120}
    relating(more=more)
    alone, report, busy_in, killed = outputs(), jobs.Reporter.progress, set(), []
    with dask_cluster(tmp_path) as (address, client, workers):

        def watching(reporter, done, total):
            if reporter.current == STAGES["tagging"].title and done and not killed:
                names = {a: w["name"] for a, w in client.scheduler_info()["workers"].items()}
                killed.extend([names[a] for a, tasks in client.processing().items() if tasks][:1])
                for name in killed:
                    workers[name].kill()
            report(reporter, done, total)

        def noting(scheduler, work, items, folder, progress):
            busy_in.add(folder.name.partition("-")[0])
            return on_cluster(scheduler, work, items, folder, progress)

        on_cluster, settings.TERMLOOM_DASK_SCHEDULER = executor._on_cluster, address
        monkeypatch.setattr(executor, "_on_cluster", noting)
        monkeypatch.setattr(jobs.Reporter, "progress", watching)
        relating(more=more, **AGAIN)
        assert len(killed) == len(client.nthreads()) == 1
    assert busy_in >= {"matching", "tagging", "neighbours", "extraction", "translation"}
    assert outputs().keys() == alone.keys() and len(alone["translation/translations"]) > 4
    for name, table in outputs().items():
        assert_frame_equal(table, alone[name], check_exact=True)


def test_a_scheduler_that_is_not_there_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(executor, "CONNECT_SECONDS", 0.2)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(UserError, match=f"Cannot reach the Dask scheduler at {address}"):
        list(Executor(address).map(max, [[1]], tmp_path, silent))


def test_a_worker_without_the_shared_folder_says_so(tmp_path):
    with pytest.raises(UserError, match="shared storage"):
        executor._do(tmp_path / "elsewhere" / "work.pickle", [1])


def test_no_stage_reads_a_whole_table_of_the_corpus(relating, write, monkeypatch):
    listing(write)
    cut_finely(monkeypatch)
    collect, largest = pl.LazyFrame.collect, []

    def noting(frame, **options):
        found = collect(frame, **options)
        for column in {"document", "id"} & {*found.columns}:
            largest.append(found[column].n_unique())
        return found

    monkeypatch.setattr(pl.LazyFrame, "collect", noting)
    sampled = {"tagger.documents": 20, "relations.documents": 20, "relations.min_triples": 2}
    stages = relating(more=sampled | {"annotator.steps": 2, "annotator.thin_frequent": True})
    assert stages["extraction"].report["passages"] and stages["tagger"].report["steps"]
    assert max(largest) <= 21 < stages["sentences"].report["documents"] / 3
