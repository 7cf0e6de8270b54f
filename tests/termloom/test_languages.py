"""Which language a request gets, and what stays in English."""

import re

import pytest
from django.test import Client
from django.utils import translation

from termloom.accounts.models import AuditEvent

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
