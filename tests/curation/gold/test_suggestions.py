import json

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from curation.gold import comparison, handout, hints, sets
from curation.models import Rating


def region(start, end, label):
    return {"type": "labels", "value": {"start": start, "end": end, "labels": [label]}}


def task(text, *regions, **more):
    return {"data": {"text": text}, "predictions": [{"result": list(regions)}]} | more


@pytest.fixture
def suggest(db, tmp_path, capsys):
    def run(tasks, *options):
        (path := tmp_path / "tasks.json").write_text(json.dumps(tasks))
        call_command("import_gold", str(path), "--name=g", "--as-suggestions", "--json", *options)
        return json.loads(capsys.readouterr().out)

    return run


def first_rating(admin, annotator):
    return handout.next_rating(annotator, sets.save(admin, sets.named("g"), [annotator]))


def accept_and_finish(client, rating):
    """As the editor does. Returns the next page."""
    marks = [[*mark[:4], "", ""] for mark in hints.suggestions(rating)]
    url = rating.get_absolute_url()
    saved = client.post(f"{url}edit/", {"token": "t", "add": marks}, "application/json")
    return client.post(f"{url}finish/", {"revision": saved.json()["revision"]}, follow=True)


def test_imported_suggestions_are_offered_and_count_only_once_accepted(
    suggest, admin, curator, signed_in, tmp_path
):
    done = {"annotations": [{"result": [region(0, 2, "other")]}]}
    result = suggest([task("Aspirin helps.", region(0, 7, "drug"), **done), task("Nothing.")])
    assert (result["documents"], result["spans"], result["annotators"]) == (2, 1, [])
    assert result["left_out"] == {"annotations of tasks that have a prediction": 1}
    assert not Rating.objects.exists() and "frozen_version" not in result

    rating = first_rating(admin, curator)
    assert [mark[:4] for mark in hints.suggestions(rating)] == [(0, 7, "drug", "file")]
    assert accept_and_finish(signed_in(curator), rating).context["data"]["text"] == "Nothing."
    call_command("export_gold", "g", "--format=label-studio", "-o", str(tmp_path / "out.json"))
    [exported] = json.loads((tmp_path / "out.json").read_text())
    assert [each["origin"] for each in exported["annotations"][0]["result"]] == ["prediction"]
    [shared] = comparison.shared_passages(sets.named("g"), None, ["file"])
    assert shared.first == shared.second == [(0, 7, "drug")]


def test_importing_again_replaces_only_the_suggestions_that_changed(suggest, admin, curator):
    def tasks(label):
        spans = [{"start": 0, "end": 7, "label": label}, {"start": 0, "end": 13, "label": "claim"}]
        return [{"text": "Aspirin helps.", "spans": spans}, {"text": "Nothing.", "spans": []}]

    changed = [suggest(tasks(label))["added_or_changed"] for label in ("drug", "drug", "brand")]
    assert changed == [2, 0, 1]
    assert [mark.label for mark in hints.suggestions(first_rating(admin, curator))] == [
        "brand",
        "claim",
    ]
    assert not sets.named("g").allows_overlaps


def test_suggestions_have_no_annotator(suggest):
    with pytest.raises(CommandError, match="nobody's work"):
        suggest([task("Nothing.")], "--annotator=ann")


def test_the_queries_of_importing_and_annotating_do_not_grow_with_the_set(
    suggest, admin, curator, signed_in
):
    client, counts = signed_in(curator), []
    for size in (5, 10, 300):
        with CaptureQueriesContext(connection) as queries:
            suggest([task(f"Aspirin {n}.", region(0, 7, "drug")) for n in range(size)])
        importing, rating = len(queries), first_rating(admin, curator)
        seen = []
        with connection.execute_wrapper(
            lambda run, *query, seen=seen: seen.append(1) or run(*query)
        ):
            accept_and_finish(client, rating)
        counts.append((importing, len(seen)))
    assert counts[1][0] + 2 >= counts[2][0]  # The job reports its progress by the clock.
    assert counts[1][1] == counts[2][1] <= 40
