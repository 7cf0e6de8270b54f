import shutil

import pytest
from django.core.management import call_command

from kg import jobs
from mlpipeline.runs import create_run
from tests import samples, triples


@pytest.fixture
def run(write, tiny_settings, home, tmp_path_factory):
    """Runs the pipeline on the samples. Tests start with the artifacts of the first plain run."""
    shared = tmp_path_factory.getbasetemp() / "artifacts"
    if shared.exists():
        shutil.copytree(shared, home / "artifacts")
    call_command("import_corpus", write("corpus.jsonl", samples.corpus()), name="corpus")
    call_command("import_vocabulary", write("names.tsv", samples.vocabulary()), name="names")

    def start(recipe="default", overrides=None, **options):
        job = create_run(recipe, tiny_settings | (overrides or {}), **options)
        jobs.execute(job)
        if recipe == "default" and not (overrides or options or shared.exists()):
            shutil.copytree(home / "artifacts", shared)
        return {stage.name: stage for stage in job.stages.order_by("pk")}

    return start


@pytest.fixture
def relating(db, run, write, tiny_model):
    triples.run_import("corpus", "stating", write("stating.jsonl", triples.stating_corpus()))
    settings = triples.SETTINGS | {"relations.model": tiny_model, "tagger.steps": 10}
    return lambda recipe="default", more=None, **options: run(
        recipe, settings | (more or {}), **options
    )
