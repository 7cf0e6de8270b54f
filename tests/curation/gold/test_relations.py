import json

import pytest
from django.core.management import call_command

from curation.gold import (
    comparison,
    disputes,
    editing,
    handout,
    marked,
    related,
    relation_labels,
    rulings,
    sets,
    versions,
)
from curation.models import Dispute, Edit, GoldSet
from kg.annotated.records import LOOSE_RELATIONS
from kg.annotated.relations import Relation
from kg.errors import UserError
from kg.text.spans import Mark, Span
from tests.api.calls import Caller
from tests.curation.gold.test_agreement import command
from tests.gold_sets import change, make_set, mark

pytestmark = pytest.mark.django_db

TEXT = "BRCA1 and TP53 in breast cancer"
BRCA, TP53 = Span(0, 5, "gene"), Span(10, 14, "gene")
CANCER, SHORT = Span(18, 31, "disease"), Span(25, 31, "disease")
LABELS = relation_labels.extended([], {"causes": False, "binds": True})


@pytest.fixture
def gold_set(admin, curator, colleague):
    return make_set(admin, [curator, colleague], [TEXT], relation_labels=LABELS)


def begin(user, gold_set, *links):
    spans = sorted({span for link in links for span in link[:2]})
    rating = handout.next_rating(user, gold_set)
    return change(rating, add=[mark(*span) for span in spans], relate=list(links))


def rate(user, gold_set, *links):
    rating = begin(user, gold_set, *links)
    return editing.finish(user, rating.key, rating.revision)


def adjudicated(gold_set):
    [pk] = marked.adjudicated(gold_set)
    return [relation[:3] for relation in related.adjudicated(gold_set).get(pk, [])]


def test_an_edit_never_leaves_a_relation_without_its_spans(curator, gold_set):
    link = BRCA, TP53, "binds"
    rating = begin(curator, gold_set, link)
    for changes, message in [
        ({"remove": [mark(*BRCA)]}, "has a relation"),
        ({"relate": [(BRCA, CANCER, "causes")]}, "two different spans"),
        ({"relate": [(BRCA, BRCA, "causes")]}, "two different spans"),
        ({"relate": [(BRCA, TP53, "cures")]}, "no relation 'cures'"),
    ]:
        with pytest.raises(UserError, match=message):
            change(rating, **changes)
    assert change(rating, relate=[(TP53, BRCA, "binds")]).relations == [Relation(*link, True)]
    assert change(rating, remove=[mark(*BRCA)], unrelate=[link]).relations == []
    assert Edit.objects.earliest("pk").changes["relate"] == json.loads(json.dumps([link]))


def test_agreement_by_hand_in_the_command(curator, colleague, gold_set, capsys, tmp_path):
    first = (BRCA, TP53, "binds"), (BRCA, CANCER, "causes"), (TP53, CANCER, "causes")
    rate(curator, gold_set, *first)
    rate(
        colleague, gold_set, (TP53, BRCA, "binds"), (BRCA, SHORT, "causes"), (SHORT, TP53, "causes")
    )
    strict = command(capsys, "agreement", "set", "--csv", tmp_path / "a.csv")
    assert (strict["relation_f1"], strict["relation_macro_f1"]) == (0.3333, 0.5)
    assert strict["relation_labels"] == {"causes": 0, "binds": 1}
    loose = command(capsys, "agreement", "set", "--matching=overlap")
    assert loose["relation_pairs"] == {"colleague & curator": 0.6667}
    assert "overlap,relation label,,causes,,0.5," in (tmp_path / "a.csv").read_text()


def test_a_rater_who_has_yet_to_finish_sees_no_relation(admin, curator, colleague, signed_in):
    people = [admin, curator, colleague]
    gold_set = make_set(admin, people, [TEXT], relation_labels=LABELS, raters_per_document=3)
    rate(curator, gold_set, (BRCA, TP53, "causes"))
    rate(colleague, gold_set, (BRCA, TP53, "binds"))
    assert comparison.shared_relations(gold_set, None)
    assert Caller(admin)("get_agreement", gold_set.pk)["relations"] is None
    assert Caller(admin).rows("list_relation_disagreements", gold_set.pk) == []
    url = f"/gold/{gold_set.pk}/disagreements/?of=relations"
    assert b"BRCA1" not in signed_in(admin).get(url).content
    assert b"BRCA1" in signed_in(curator).get(url).content
    assert not editing.may_reopen(curator.rater_set.get().ratings.get())


def test_relations_follow_the_ruling_on_their_spans(admin, curator, colleague, gold_set):
    rate(curator, gold_set, (BRCA, CANCER, "causes"), (BRCA, TP53, "binds"))
    rate(colleague, gold_set, (BRCA, SHORT, "causes"), (TP53, BRCA, "causes"))
    rulings.rule(admin, Dispute.objects.get(), [Mark(*CANCER)], "span")
    dispute = Dispute.objects.get(ruling=None)
    assert (dispute.kind, marked.adjudicated(gold_set)) == ("relation", {})
    with pytest.raises(UserError, match="two ends in dispute"):
        rulings.rule_on_relations(admin, dispute, [Relation(BRCA, CANCER, "binds")], "link")
    with pytest.raises(UserError, match="over relations"):
        rulings.rule(admin, dispute, [], "link")
    rulings.rule_on_relations(admin, dispute, [Relation(TP53, BRCA, "binds")], "link")
    both = [(BRCA, TP53, "binds"), (BRCA, CANCER, "causes")]
    assert adjudicated(gold_set) == both
    first = versions.freeze(admin, gold_set)

    # Dropping the span takes its relation along. The ruling on the other pair stands.
    rulings.rule(admin, rulings.undo(admin, gold_set, "span"), [], "dropped")
    assert adjudicated(gold_set) == both[:1]
    second = versions.freeze(admin, gold_set)
    rulings.rule_on_relations(admin, rulings.undo(admin, gold_set, "link"), [], "none")
    assert versions.freeze(admin, gold_set).number == second.number + 1
    assert [[r[:3] for r in own] for own in related.frozen(first).values()] == [both]
    assert first.statistics["relation_labels"] == [("binds", 1), ("causes", 1)]


def test_a_span_that_is_ruled_to_be_two_has_its_relation_asked_for_each(
    admin, curator, colleague, gold_set
):
    rate(curator, gold_set, (Span(0, 14, "gene"), CANCER, "causes"))
    rate(colleague, gold_set, (Span(0, 14, "protein"), CANCER, "causes"))
    rulings.rule(admin, Dispute.objects.get(), [Mark(*BRCA), Mark(*TP53)], "span")
    heads = [rulings.disputed_relation(each).head for each in Dispute.objects.filter(ruling=None)]
    assert sorted(heads) == [BRCA, TP53]


def test_labels_in_use_stay_and_symmetry_can_change(admin, curator, colleague, gold_set):
    rate(curator, gold_set, (BRCA, TP53, "causes"))
    rate(colleague, gold_set, (TP53, BRCA, "causes"))
    api, mutual = Caller(admin), [{"name": "causes", "symmetric": True}]
    assert "in use" in api.refusal("change_gold_set", gold_set.pk, relation_labels=[])[1]
    assert (
        "Two labels" in api.refusal("change_gold_set", gold_set.pk, relation_labels=mutual * 2)[1]
    )
    assert api("change_gold_set", gold_set.pk, relation_preset="bios")["disputes"] == 1
    assert len(sets.named("set").relation_labels) == 12
    assert api("change_gold_set", gold_set.pk, relation_labels=mutual)["disputes"] == 0
    assert adjudicated(sets.named("set")) == [(BRCA, TP53, "causes")]


def test_through_the_api(admin, curator, colleague, gold_set):
    link = {"head": BRCA._asdict(), "tail": TP53._asdict(), "label": "causes"}
    for user, links in [(curator, [link]), (colleague, [])]:
        api = Caller(user)
        rating = api("next_passage", gold_set.pk)["rating"]["id"]
        edited = api("edit_rating", rating, add=[link["head"], link["tail"]], relate=links)
        assert api("finish_rating", rating, revision=edited["revision"])["relations"] == links
    api = Caller(admin)
    assert api("get_agreement", gold_set.pk)["relations"]["labels"]["causes"]["f1"] == 0
    [found] = api.rows("list_relation_disagreements", gold_set.pk, label="causes")
    assert (found["first"], found["second"]) == ([], [link])
    [dispute] = api.rows("list_span_disputes", gold_set.pk, kind="relation")
    assert [version["relations"] for version in dispute["versions"]] == [[], [link]]
    ids = gold_set.pk, dispute["id"]
    api("rule_on_spans", *ids, relations=[link | {"label": "binds"}])
    assert api("get_span_dispute", *ids)["ruling"]["relations"][0]["label"] == "binds"
    api("undo_span_ruling", *ids)
    api("rule_on_spans", *ids, version=1)
    assert api("freeze", gold_set.pk)["statistics"]["relations"] == 1
    job = api.carry_out("export_gold", gold_set.pk, format="jsonl", version=1)
    assert json.loads(api.download(job))["relations"] == [{"head": 0, "tail": 1, "label": "causes"}]


def jsonl(*relations):
    spans = [span._asdict() for span in (BRCA, TP53, CANCER)]
    return json.dumps({"id": "d", "text": TEXT, "spans": spans, "relations": relations}) + "\n"


BINDS = {"head": 0, "tail": 1, "label": "binds", "symmetric": True}
CAUSES = {"head": 0, "tail": 2, "label": "causes"}
OVERALL = {"head_concept": "672", "tail_concept": "D001943", "label": "causes"}


def test_imported_relations_are_frozen_mapped_and_exported(write, capsys, tmp_path):
    content, out = jsonl(BINDS, CAUSES, OVERALL), tmp_path / "out.jsonl"
    path = write("a.jsonl", content)
    for changed in (1, 0):
        result = command(capsys, "import_gold", path, "--name=g")
        assert (result["relations"], result["left_out"]) == (3, {})
        assert (result["added_or_changed"], result["frozen_version"]) == (changed, 1)
    for whose in ("--frozen=1", "--annotator=imported", "--format=jsonl"):
        call_command("export_gold", "g", whose, "-o", out)
        assert out.read_text() == content
    maps = "--map=gene=G", "--map=disease=", "--map=binds=with"
    result = command(capsys, "export_gold", "g", *maps, "-o", out)
    assert json.loads(out.read_text())["relations"] == [BINDS | {"label": "with"}, OVERALL]
    assert result["left_out"][LOOSE_RELATIONS] == 1
    assert (
        command(capsys, "import_gold", write("a.jsonl", jsonl()), "--name=g")["frozen_version"] == 2
    )
    assert len(Edit.objects.get().changes["unrelate"]) == 3


def test_raters_files_that_differ_over_concepts_are_adjudicated(write, admin, signed_in):
    for rater, content in [("one", jsonl(CAUSES, OVERALL)), ("two", jsonl(CAUSES))]:
        call_command("import_gold", write("a.jsonl", content), "--name=g", "--annotator", rater)
    gold_set, dispute, client = GoldSet.objects.get(), Dispute.objects.get(), signed_in(admin)
    url = f"/gold/{gold_set.pk}/adjudicate/"
    for page in (url, f"/gold/{gold_set.pk}/disagreements/?of=relations"):
        assert b"D001943" in client.get(page).content
    client.post(f"{url}{dispute.pk}/", {"choice": "drawn", "relation": "<causes", "token": "t"})
    assert adjudicated(gold_set) == [(BRCA, CANCER, "causes"), ("D001943", "672", "causes")]


def test_a_raters_lone_passage_is_exported_with_its_own_offsets(admin, curator, tmp_path):
    text = "Nothing is here. " * 12 + TEXT + "."
    options = {"relation_labels": LABELS, "passage_length": 200, "raters_per_document": 1}
    gold_set = make_set(admin, [curator], [text], **options)
    first = editing.finish(curator, handout.next_rating(curator, gold_set).key, 0, no_entities=True)
    rate(curator, gold_set, (BRCA.shifted(204), TP53.shifted(204), "causes"))
    editing.reopen(curator, first.key)
    call_command("export_gold", "set", "--annotator=curator", "-o", tmp_path / "a.jsonl")
    found = json.loads((tmp_path / "a.jsonl").read_text())
    tail = found["spans"][found["relations"][0]["tail"]]
    assert found["text"][tail["start"] : tail["end"]] == "TP53"


def test_a_version_without_relations_keeps_the_digest_of_its_marks(write):
    call_command("import_gold", write("a.jsonl", jsonl()), "--name=g")
    version = GoldSet.objects.get().versions.get()
    assert version.digest == disputes.digest(marked.frozen(version))
