"""Runs, versions, models and releases, from start to end over the API."""

import io
import json
import zipfile

from tests import graphs
from tests.api.calls import Caller
from tests.api.world import add_work


def test_a_held_version_is_published_and_rolled_back(world):
    add_work(world)
    api, live, held = Caller(world.admin), graphs.run_of("live"), graphs.run_of("held")
    api.carry_out("publish_version", held)
    assert api("get_versions")["live"]["run"] == held
    assert api.refusal("roll_back", held)[0] == 422
    api.carry_out("roll_back", live)
    assert [event["action"] for event in api.rows("list_version_events")][:2] == [
        "restored",
        "approved",
    ]


def test_a_term_leads_to_its_run_its_models_and_their_data(world):
    add_work(world)
    api = Caller(world.viewer)
    trail = api("get_term_provenance", graphs.term("gout"))["trail"]
    assert (trail["run"], trail["vocabularies"]) == (graphs.run_of("live"), [world.names])
    [model] = trail["models"]
    assert api.rows("list_training_data", model["id"]) == [
        {"term": "gout", "group": 1, "held_out": False}
    ]


def test_a_run_takes_its_settings_and_a_bad_one_is_named(world):
    api = Caller(world.admin)
    status, detail = api.refusal("start_run", settings={"tagger.steps": "many"})
    assert status == 422 and "'tagger.steps'" in detail
    job = api("start_run", settings={"tagger.steps": 7}, until="matching")
    assert api("get_run", job["id"])["choices"]["settings"] == {"tagger.steps": "7"}
    assert "in progress" in api.refusal("start_run")[1]


def test_a_release_is_made_and_downloaded(world):
    api = Caller(world.admin)
    api.carry_out("create_release", name="2027.1", formats=["obo"])
    content = b"".join(api.send("download_release", "2027.1").streaming_content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        [manifest] = [name for name in archive.namelist() if name.endswith("manifest.json")]
        assert json.loads(archive.read(manifest)) == api("get_release", "2027.1")["manifest"]
