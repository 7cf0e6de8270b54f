"""Push, annotate and pull against a real Label Studio on loopback."""

import io
import json

import pytest
from django.core.management import call_command

from curation.gold import labels
from curation.label_studio import remote
from curation.models import Judgement, Prediction
from kg.models import Job
from tests import graphs
from tests.curation.label_studio.studio import finished_spans, span, verdict
from tests.gold_sets import make_set
from tests.label_studio_server import installed, serving

pytestmark = pytest.mark.once

TEXT = "😀𠮷 BRCA1 <b>causes</b> breast\r\ncancer, 乳腺癌."
ODD_LABEL = '<i>"R&D"</i> $text'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not (venv := installed()):
        pytest.skip("make test-label-studio installs a Label Studio and runs this")
    with serving(venv, tmp_path_factory.mktemp("label-studio") / "server", quick=True) as started:
        started.ann, started.bob = map(started.sign_up, ["ann@example.org", "bob@example.org"])
        # The kind of token that has to be exchanged before each use.
        started.call(
            "/api/jwt/settings", {"api_tokens_enabled": True, "legacy_api_tokens_enabled": True}
        )
        started.personal_token = started.call("/api/token/", {})["token"]
        yield started


def termloom(*arguments):
    """What the command prints, without the counts that are zero."""
    call_command(*arguments, "--json", stdout=(output := io.StringIO()))
    return {name: value for name, value in json.loads(output.getvalue()).items() if value}


def connect(server, token, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{token}\n"))
    assert termloom("connect_label_studio", server.url)["accounts"] == 3


def next_task(person, project):
    return person.call(f"/api/dm/actions?id=next_task&project={project}", {})


def submit(person, task, result, **fields):
    made = person.call(f"/api/tasks/{task['id']}/annotations/", {"result": result} | fields)
    return f"/api/annotations/{made['id']}/"


def test_a_gold_set_goes_out_and_comes_back(server, admin, curator, colleague, monkeypatch):
    gold_set = make_set(admin, [curator, colleague], [TEXT], suggestions="tagger")
    gold_set.labels = labels.extended(gold_set.labels, [ODD_LABEL])
    gold_set.save()
    fields = {"gold_document": gold_set.documents.get(), "job": Job.objects.get()}
    prediction = Prediction.objects.create(**fields, machine="tagger", rows=[[3, 7, "protein"]])
    connect(server, server.personal_token, monkeypatch)
    project = termloom("push_label_studio", "--gold", "set")["project"]
    prediction.rows = [[3, 8, "gene"]]
    prediction.save()
    assert termloom("push_label_studio", "--gold", "set")["updated"] == 1
    assert termloom("push_label_studio", "--gold", "set") == {"project": project, "tasks": 1}

    task = next_task(server.ann, project)
    [suggestion] = task["predictions"]
    disease = span(23, 37, "disease", text="breast\\n\\ncancer")
    anns = submit(server.ann, task, [*suggestion["result"], disease])
    task = next_task(server.bob, project)
    assert task["annotations"] == []
    odd = server.call(f"/api/projects/{project}/")["parsed_label_config"]["label"]["labels"][-1]
    bobs = submit(server.bob, task, [span(39, 42, odd), span(3, 800)])

    termloom("link_label_studio", "ann@example.org", "curator")
    pulled = termloom("pull_label_studio")
    assert (pulled["new"], pulled["held_back"], pulled["unlinked"]) == (1, 1, ["bob@example.org"])
    termloom("link_label_studio", "bob@example.org", "colleague")
    assert "does not fit" in termloom("pull_label_studio")["notes"][0]
    server.bob.call(bobs, {"result": [span(39, 42, odd)]}, "PATCH")
    assert termloom("pull_label_studio", "--gold", "set") == {"new": 1}
    assert termloom("pull_label_studio") == {}
    assert finished_spans() == [
        ("colleague", [(39, 42, ODD_LABEL)]),
        ("curator", [(3, 8, "gene"), (23, 37, "disease")]),
    ]

    server.bob.call(anns, {"result": []}, "PATCH")
    assert "Someone else edited" in termloom("pull_label_studio")["notes"][0]
    server.ann.call(anns, method="DELETE")
    assert termloom("pull_label_studio") == {"withdrawn": 1} and len(finished_spans()) == 1

    gold_set.labels, gold_set.guidelines = gold_set.labels[2:], "New <rules>."
    gold_set.save()
    assert termloom("push_label_studio", "--gold", "set")["settings_changed"] == 2
    assert termloom("push_label_studio", "--gold", "set") == {"project": project, "tasks": 1}
    server.call(f"/api/projects/{project}/", method="DELETE")
    assert "no longer has" in termloom("pull_label_studio")["notes"][0]
    assert termloom("push_label_studio", "--gold", "set")["added"] == 1
    assert termloom("pull_label_studio") == {} and len(finished_spans()) == 1


def test_the_synonym_queue_goes_out_and_comes_back(server, curator, monkeypatch):
    monkeypatch.setattr(remote, "PAGE_SIZE", 2)
    pairs = [("gout", "podagra", 0.9), ("kidney", "ren", 0.6), ("lung", "liver", 0.1)]
    groups = [[term] for pair in pairs for term in pair[:2]]
    graphs.publish_graph(groups, pairs)
    connect(server, server.token, monkeypatch)
    project = termloom("push_label_studio", "--synonyms")["project"]
    assert termloom("push_label_studio", "--synonyms") == {"project": project, "tasks": 3}

    task = next_task(server.ann, project)
    submit(server.ann, task, task["predictions"][0]["result"])
    submit(server.ann, next_task(server.ann, project), [], was_cancelled=True)
    last = submit(server.ann, next_task(server.ann, project), verdict("same"))
    graphs.publish_graph(groups[::-1])

    termloom("link_label_studio", "ann@example.org", "curator")
    assert termloom("pull_label_studio", "--synonyms") == {"new": 2, "skipped": 1}
    assert termloom("pull_label_studio") == {"skipped": 1}
    assert list(Judgement.objects.values_list("author", flat=True)) == [curator.pk] * 2
    server.ann.call(last, {"result": verdict("different")}, "PATCH")
    assert termloom("pull_label_studio")["changed"] == 1
    assert graphs.groups() == [["gout", "podagra"], ["kidney"], ["liver"], ["lung"], ["ren"]]
