"""Roles, scopes and blindness, over every operation."""

import pytest

from curation.gold import handout, sets
from curation.models import GoldSet, Queue
from kg.models import Document
from termloom.accounts.models import Role, User
from tests import gold_sets, graphs
from tests.api.calls import Caller, operations, rolled_back
from tests.api.world import TEXTS

SERVICE = {name for name, (_, path, _) in operations().items() if "/reconcile/" in path}
READING_POSTS = {"look_up", "mark", "plan_run", "reconcile"}


def statuses(caller_for, examples):
    found = {}
    for name, example in examples.items():
        with rolled_back():
            found[name] = caller_for(name).send(name, *example.ids, **example.data).status_code
    return found


def test_every_operation_has_an_example(examples):
    assert examples.keys() == operations().keys()


def test_nothing_answers_without_a_token(examples):
    assert set(statuses(lambda name: Caller(), examples).values()) == {401}


def test_each_operation_works_for_its_role(world, examples):
    callers = {role: Caller(getattr(world, role)) for role in Role.values}
    bystander = Caller(User.objects.create(username="bystander", role="curator"))
    found = statuses(lambda n: bystander if n == "rule" else callers[examples[n].role], examples)
    assert {name: status for name, status in found.items() if status >= 300} == {}


@pytest.mark.parametrize("role", ["viewer", "annotator", "curator"])
def test_no_operation_works_for_a_lower_role(role, world, examples):
    user = getattr(world, role)
    caller, beyond = Caller(user), {n: e for n, e in examples.items() if not user.has_role(e.role)}
    assert set(statuses(lambda name: caller, beyond).values()) == {403}


def test_a_token_does_no_more_than_its_scope(world, examples):
    reader, refine = Caller(world.admin, "read"), Caller(world.admin, "reconcile")
    reading = {name for name, (method, *_) in operations().items() if method == "get"}
    others_own = {"get_rating", "download", "get_sheet"}
    allowed = {
        name for name, status in statuses(lambda _: reader, examples).items() if status != 403
    }
    assert allowed == (reading | READING_POSTS) - others_own
    allowed = {
        name for name, status in statuses(lambda _: refine, examples).items() if status != 403
    }
    assert allowed == SERVICE


def _tells(user, examples):
    """Calls every operation. Returns a function that names those whose answer holds a secret."""
    caller, answers = Caller(user), {}
    for name, example in examples.items():
        with rolled_back():
            response = caller.send(name, *example.ids, **example.data)
        answers[name] = "" if response.streaming else response.content.decode()
    return lambda secret: {name for name, answer in answers.items() if secret in answer}


def test_nobody_sees_marks_on_a_text_that_they_have_yet_to_rate(world, examples):
    """The admin's set is another one: blindness goes by text."""
    disputed = world.gold_set.documents.get(passages__disputes__isnull=False).document
    rated = GoldSet(name="blind", labels=world.gold_set.labels)
    sets.save(world.curator, rated, [world.admin])
    for document in (disputed, Document.objects.get(text=TEXTS[0])):
        sets.add_documents(rated, [sets.NewDocument(document.pk, sets.cut_passages(document, 0))])
    sighted, blind = _tells(world.curator, examples), _tells(world.admin, examples)
    # A sentence around a machine's mark, a document's marks, and a rater's.
    for secret, shown_by in [
        ('ferrets."}', {"list_mentions", "list_sightings", "deal", "deal_neighbours"}),
        ('"start":17,"end":39', {"get_document"}),
        (
            '"start":0,"end":2',
            {"list_disagreements", "list_span_disputes", "get_span_dispute", "undo_span_ruling"},
        ),
        (f'"{disputed.pk}":{{"f1"', {"get_agreement"}),
    ]:
        assert (sighted(secret), blind(secret)) == (shown_by, set())


def test_an_answer_is_secret_until_its_question_has_all_its_raters(world, examples):
    Queue.objects.update(raters=3)
    secret = graphs.answer(world.curator, "gout", "same", "podagra", comment="my secret")
    for name in ("get_judgement", "undo_judgement", "get_dispute", "rule"):
        examples[name] = examples[name]._replace(ids=(secret,))
    assert {"list_judgements", "get_judgement"} <= _tells(world.curator, examples)("my secret")
    assert _tells(world.admin, examples)("my secret") == set()
    assert Caller(world.admin).rows("list_judgements", term=graphs.term("podagra")) == []


def test_work_is_its_annotators_alone_and_a_download_its_authors(world, examples):
    admin = Caller(world.admin)
    for name in ("get_rating", "edit_rating", "finish_rating", "reopen_rating", "download"):
        assert admin.send(name, *examples[name].ids, **examples[name].data).status_code == 403
    assert admin.rows("list_ratings", world.gold_set.pk) == []
    assert Caller(world.curator).send("cancel_job", *examples["cancel_job"].ids).status_code == 403


@pytest.mark.parametrize("name", ["get_agreement", "list_disagreements", "list_span_disputes"])
def test_a_rater_who_has_compared_their_work_cannot_reopen_it(name, world):
    raters = [world.curator, world.colleague]
    gold_set = gold_sets.make_set(world.admin, raters, ["TP53 loss"])
    own, _ = (gold_sets.rate(who, gold_set, (0, 3 + n)) for n, who in enumerate(raters))
    api = Caller(world.curator, "read")
    assert api("get_rating", own.key)["may_reopen"]
    api(name, gold_set.pk)
    assert Caller(world.curator).refusal("reopen_rating", own.key)[0] == 422


def test_an_export_leaves_out_what_its_author_has_yet_to_rate(world, api):
    gold_set = gold_sets.make_set(world.admin, [world.curator, world.colleague], ["TP53", "MYC"])
    done = gold_sets.rate(world.curator, gold_set, (0, 3))
    for _ in range(2):
        gold_sets.rate(world.colleague, gold_set, (0, 3))
    job = api.carry_out("export_gold", gold_set.pk, format="jsonl", annotator="colleague")
    unseen = gold_sets.text_of(handout.next_rating(world.curator, gold_set))
    exported = api.download(job).decode()
    assert gold_sets.text_of(done) in exported and unseen not in exported
