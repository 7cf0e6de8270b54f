"""Which language a request gets, and what stays in English."""

import re
from datetime import date

import pytest
from django.template import Context, Template
from django.test import Client
from django.utils import translation

from curation.kinds import KINDS
from curation.mapping.entries import MATCHES
from curation.sheets.applying import STATES
from kg.graph.members import STATUSES
from kg.models import Job, RelationType, Source
from mlpipeline import comparing, config, versions
from mlpipeline.ner import cleaning, disputes
from mlpipeline.predictions import create_prediction
from mlpipeline.provenance import MODELS
from mlpipeline.stages import TITLES
from patents.importing import create_import
from termloom.accounts.models import AuditEvent
from termloom.languages import reason, relation_name, word
from tests import gold_sets, graphs

pytestmark = pytest.mark.django_db


def browser(language="zh-CN,zh;q=0.9", user=None):
    client = Client(headers={"Accept-Language": language})
    if user:
        client.force_login(user)
    return client


@pytest.mark.parametrize(
    ("asked", "given"),
    [("zh-CN,en;q=0.5", "zh-hans"), ("zh", "zh-hans"), ("en,zh;q=0.5", "en"), ("fi", "en")],
)
def test_pages_follow_the_browser(asked, given):
    assert f'<html lang="{given}">' in browser(asked).get("/sign-in/").text
    assert translation.get_language() == "en"


def test_the_switch_outranks_the_browser_and_works_signed_out():
    client, page = browser("en"), "http://testserver/sign-in/?next=/concepts/"
    assert 'name="language" value="zh-hans"' in client.get(page).text
    assert client.post("/languages/", {"language": "zh-hans"}, HTTP_REFERER=page).url == page
    assert "界面语言" in client.get(page).text
    assert client.post("/languages/", {"language": "none", "next": "//example.org"}).url == "/"
    assert "界面语言" in client.get(page).text


def test_switching_is_not_audited(viewer):
    browser(user=viewer).post("/languages/", {"language": "en"})
    assert list(AuditEvent.objects.values_list("action", flat=True)) == ["sign in"]


def test_scripts_get_a_catalogue_that_the_browser_may_keep():
    address = re.search(r'src="(/languages/zh-hans\.js\?v=\w+)"', browser().get("/sign-in/").text)
    script = browser("en").get(address[1])
    assert "globals.interpolate" in script.text and "immutable" in script["Cache-Control"]
    assert browser().get("/languages/fi.js").status_code == 404


def test_the_api_speaks_english_to_a_chinese_browser(viewer):
    client = browser(user=viewer)
    client.post("/languages/", {"language": "zh-hans"})
    assert client.get("/api/v1/people/").json()["detail"] == (
        "This needs the admin role; yours is viewer."
    )
    invalid = client.post("/api/v1/tokens/", {}, content_type="application/json")
    assert invalid.json()["errors"]["name"] == "This field is required."
    assert 'lang="zh-hans"' in client.get("/api/v1/docs/").text


def test_a_refusal_is_translated_and_keeps_the_users_text_as_text(curator):
    graphs.publish_graph([["gout"]])
    page = browser(user=curator).post("/concepts/subsets/", {"name": "x", "list": "<b>{0}%s"})
    assert "“&lt;b&gt;{0}%s”（没有对应概念）" in page.text
    assert "此操作需要管理员角色" in browser(user=curator).get("/people/").text


def test_what_a_chinese_page_stores_is_english(admin, viewer):
    client = browser(user=admin)
    assert '<option value="viewer" selected>查看者' in client.get("/people/").text
    client.post(f"/people/{viewer.pk}/", {"role": "curator"})
    client.post("/people/invitations/", {"name": "someone", "role": "annotator"})
    client.post("/people/backups/")
    details = set(AuditEvent.objects.values_list("detail", flat=True))
    assert details == {"", "viewer as curator, deactivated", "someone as annotator"}
    assert Job.objects.get().title == "Back up"


def test_stored_codes_numbers_and_dates_read_as_chinese():
    codes = [*STATUSES, *STATES, *MATCHES, *Job.Status.values, *Source.Kind.values]
    shown = Template('{{ n|intcomma }} {{ day|date:_("j M Y") }}')
    with translation.override("zh-hans"):
        assert [code for code in codes if word(code).isascii()] == []
        text = shown.render(Context({"n": 1234567, "day": date(2026, 3, 9)}))
    assert text == "1,234,567 2026年3月9日"


def test_the_words_of_queues_stages_settings_and_rules_are_all_translated():
    rules = cleaning.SEED_RULES | cleaning.DISCOVERY_RULES
    words = [*rules, *rules.values(), *TITLES.values(), *MODELS.values(), *versions.ROLES]
    words += [*comparing.KINDS, *comparing.SIZES]
    words += [disputes.DICTIONARY_SHORTER, disputes.DICTIONARY_LONGER]
    words += [disputes.TAGGER, disputes.PHRASE]
    words += [meaning for *_, meaning in config.resolve().described()]
    for kind in KINDS.values():
        words += [kind.title, kind.question, kind.items, kind.items[:-1], *kind.answers.values()]
    with translation.override("zh-hans"):
        assert [each for each in words if word(each) == each] == []
        assert reason("Dropped by cleaning: too long") == "被清洗丢弃：过长"


def test_only_built_in_relations_are_translated():
    names = [name for both in RelationType.objects.values_list("name", "reverse") for name in both]
    with translation.override("zh-hans"):
        assert names and [name for name in names if relation_name(name).isascii()] == []
        assert word("merges") != "merges" == relation_name("merges")


def test_jobs_that_a_chinese_page_starts_have_english_titles(curator):
    gold_set = gold_sets.make_set(curator, [], ["EGFR"], name="genes")
    with translation.override("zh-hans"):
        jobs = [create_prediction(gold_set, "tagger"), create_import("filed", [])]
    assert [job.title for job in jobs] == ["Mark genes with the tagger", "Import patents filed"]
