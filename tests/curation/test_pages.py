import csv
import json
import re

import pytest
from django.core.management import call_command

from curation import log
from curation.models import Judgement
from curation.synonyms import edits
from kg.graph.ledger import curie
from kg.views.filters import concept_url
from tests.graphs import answer, concept, groups, publish_graph, subject, term

HTMX = {"HX-Request": "true"}
HOSTILE = '<img src=x onerror="alert(1)">'


def subjects(response):
    return re.findall(r'name="subject" value="([^"]+)"', response.text)


def publish_pairs(count):
    pairs = [(f"left {n}", f"right {n}", 1 / (n + 1)) for n in range(count)]
    publish_graph([[text] for pair in pairs for text in pair[:2]], pairs)


def test_an_answer_brings_one_new_card_and_undo_brings_the_old_one_back(curator, signed_in):
    publish_pairs(5)
    client = signed_in(curator)
    hand = subjects(client.get("/review/"))
    data = {"subject": hand[0], "answer": "same", "comment": "plain", "in_hand": hand}
    assert subjects(client.post("/review/answer/", data, headers=HTMX)) == [
        subject("left 3", "right 3")
    ]
    assert ["left 0", "right 0"] in groups()
    assert Judgement.objects.get().comment == "plain"
    assert subjects(client.post("/review/synonym/undo/", headers=HTMX)) == hand
    assert ["left 0"] in groups()
    assert client.post("/review/synonym/undo/", headers=HTMX).status_code == 409


@pytest.mark.parametrize("size", [5, 80])
def test_decide_and_next_takes_as_many_queries_whatever_the_queue(
    size, curator, signed_in, django_assert_max_num_queries
):
    publish_pairs(size)
    client = signed_in(curator)
    hand = subjects(client.get("/review/"))
    with django_assert_max_num_queries(52):
        response = client.post(
            "/review/answer/", {"subject": hand[0], "answer": "same", "in_hand": hand}
        )
    assert len(subjects(response)) == 1


def test_a_sampled_merge_does_not_give_away_the_machines_opinion(curator, signed_in):
    publish_graph([["gout", "podagra", "gouty arthritis"]], [("gout", "podagra", 0, "audit")])
    page = signed_in(curator).get("/review/").text
    assert "podagra" in page and "gouty arthritis" not in page and "Cosine" not in page


def test_the_group_view_settles_a_neighbourhood_and_undoes_as_one(curator, signed_in):
    names = ["acute gout", "gout", "podagra", "goitre"]
    publish_graph(
        [[name] for name in names], [("gout", other) for other in names if other != "gout"]
    )
    client, url = signed_in(curator), f"/review/around/{term('gout')}/"
    page = client.get(url).text
    choices = {
        (name, key): value
        for name, value, key in re.findall(
            r'name="(syn[^"]+)" value="(\w*)" data-choice="(.)"', page
        )
    }
    keys = {
        subject("gout", "acute gout"): "n",
        subject("gout", "podagra"): "s",
        subject("gout", "goitre"): "l",
    }
    for _ in range(2):
        client.post(
            url, {"token": "once", **{name: choices[name, key] for name, key in keys.items()}}
        )
    assert Judgement.objects.count() == 2
    assert ["gout", "podagra"] in groups()
    assert re.search(
        r">reverse is a<.*>acute gout<", client.get(f"/concepts/{curie(concept('gout'))}/").text
    )
    client.post("/review/synonym/undo/", headers=HTMX)
    assert len(groups()) == 4


def test_editing_on_a_concepts_page_shows_in_its_history(curator, signed_in):
    publish_graph([["gout", "goitre"], ["podagra"]])
    client, absorbed = signed_in(curator), concept("podagra")
    client.post(f"/edit/{concept('gout')}/", {"action": "split", "terms": [term("goitre")]})
    page = client.post(
        f"/edit/{absorbed}/", {"action": "merge", "target": concept("gout")}, follow=True
    )
    assert groups() == [["goitre"], ["gout", "podagra"]]
    assert page.request["PATH_INFO"] == f"/concepts/{curie(concept('gout'))}/"
    assert "differs from" in page.text and "is the same as" in page.text
    client.post(f"/history/{Judgement.objects.latest('pk').pk}/undo/")
    assert concept("podagra") == absorbed


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"action": "split"}, "Tick at least one"),
        ({"action": "merge"}, "Search for the other concept"),
        ({"action": "merge", "target": "x"}, "not a number"),
        ({"action": "add", "text": "Podagra"}, "already a term of another concept"),
        ({"action": "retype", "types": ["Vegetable"]}, "listed types"),
        ({"action": "explode"}, "not one of the edits"),
    ],
)
def test_a_bad_edit_says_why_and_records_nothing(curator, signed_in, data, message):
    publish_graph([["gout"], ["podagra"]])
    response = signed_in(curator).post(f"/edit/{concept('gout')}/", data)
    assert response.status_code == 400 and message in response.text
    assert not Judgement.objects.exists()


def test_a_dispute_is_ruled_on_its_page(curator, colleague, admin, signed_in):
    publish_graph([["gout"], ["podagra"]], [("gout", "podagra")])
    client = signed_in(admin)
    client.post("/quality/raters/", {"raters": 2})
    first = answer(curator, "gout", "same", "podagra", comment="old name")
    assert "old name" not in client.get(f"/terms/{term('gout')}/").text
    answer(colleague, "gout", "broader", "podagra")
    assert "You took part" in signed_in(curator).get("/disputes/").text
    assert "old name" in client.get("/disputes/").text
    assert (
        signed_in(curator).post(f"/disputes/{first}/rule/", {"verdict": "same"}).status_code == 403
    )
    client.post(f"/disputes/{first}/rule/", {"verdict": "same"})
    assert groups() == [["gout", "podagra"]]
    assert "colleague and curator" in client.get("/quality/").text


def test_users_text_stays_text_on_every_page(curator, signed_in):
    publish_graph([[HOSTILE], ["gout"], ["podagra"]], [(HOSTILE, "gout"), (HOSTILE, "podagra")])
    answer(curator, HOSTILE, "different", "podagra", comment=HOSTILE)
    pages = [
        "/",
        "/review/",
        "/history/",
        "/concepts/",
        f"/concepts/?q={HOSTILE}",
        f"/terms/{term(HOSTILE)}/",
    ]
    pages += [f"/concepts/{curie(concept(HOSTILE))}/", f"/review/around/{term(HOSTILE)}/"]
    for url in pages:
        text = signed_in(curator).get(url).text
        assert "&lt;" in text and "<img src=x" not in text, url


def test_feedback_holds_the_decisions_in_effect(curator, tmp_path):
    publish_graph([[text] for text in ("gout", "podagra", "goitre", "of the", "asthma")])
    answer(curator, "gout", "same", "podagra", comment="old name")
    answer(curator, "gout", "different", "goitre")
    answer(curator, "gout", "unsure", "asthma")
    log.undo(curator, answer(curator, "goitre", "same", "asthma"))
    edits.reject(curator, concept("of the"), [term("of the")])
    call_command("export_feedback", output=str(tmp_path))

    def read(name, *fields):
        lines = (tmp_path / f"{name}.jsonl").read_text().splitlines()
        return [tuple(json.loads(line)[field] for field in fields) for line in lines]

    assert read("synonym_pairs", "term1", "term2", "label", "curator", "comment") == [
        ("gout", "podagra", 1, "curator", "old name"),
        ("gout", "goitre", 0, "curator", ""),
    ]
    assert read("unsure_pairs", "term2") == [("asthma",)]
    assert read("term_decisions", "term", "verdict") == [("of the", "not_a_term")]


def test_the_exported_graph_is_safe_in_a_spreadsheet(curator, tmp_path):
    publish_graph([["gout", "=SUM(A1)"], ["acute gout"]], codes={"gout": "D1"}, counts={"gout": 3})
    answer(curator, "acute gout", "narrower", "gout")
    call_command("export_graph", format="tsv", output=str(tmp_path))

    def read(name):
        with (tmp_path / f"{name}.tsv").open(newline="") as file:
            return list(csv.reader(file, delimiter="\t"))

    gout, acute = curie(concept("gout")), curie(concept("acute gout"))
    assert [row[:5] for row in read("terms")] == [
        ["concept_id", "term", "language", "preferred", "count"],
        [gout, "gout", "en", "true", "3"],
        [gout, "'=SUM(A1)", "en", "false", "1"],
        [acute, "acute gout", "en", "true", "1"],
    ]
    assert read("concepts")[1][:6] == [gout, "gout", "Disease or Syndrome", "D1", "2", "4"]
    assert read("relations")[1:] == [[acute, "is a", gout, "curated"]]


def test_a_form_sent_twice_counts_once_but_its_next_edit_is_not_dropped(curator, signed_in):
    publish_graph([["a", "b"]])
    client, url = signed_in(curator), f"/edit/{concept('a')}/"
    for action in ("prefer", "prefer", "split"):
        client.post(url, {"action": action, "terms": term("b"), "token": "one"})
    assert Judgement.objects.count() == 2 and groups() == [["a"], ["b"]]
    assert client.post(f"/edit/{10**20}/").status_code == 404


def test_a_rejected_term_stays_in_its_concepts_history(curator, signed_in):
    publish_graph([["a", "b"], ["c", "d"]])
    number = concept("a")
    made = [edits.add_term(curator, number, "e")]
    made += [edits.reject(curator, number, [term(text)]) for text in "be"]
    edits.reject(curator, concept("c"), [term("d")])
    lines = signed_in(curator).get(concept_url(number)).context["lines"]
    assert [line.judgement for line in lines] == made[::-1]


def test_a_large_concept_shows_its_first_terms_until_asked_for_all(curator, signed_in):
    publish_graph([[f"gout {n}" for n in range(60)]])
    client, address = signed_in(curator), f"/concepts/TL:{concept('gout 0')}/"
    assert "All 60 terms" in (page := client.get(address).text) and "gout 59" not in page
    assert "gout 59" in client.get(f"{address}?whole").text
