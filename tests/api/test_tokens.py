import json
import re
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from termloom.accounts.models import Token
from tests.api.calls import Caller
from tests.installation import PASSWORD


def who(secret):
    response = Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {secret}"})
    return response.json().get("username", response.status_code)


def command(*arguments):
    call_command("token", *arguments, "--json", stdout=(printed := StringIO()))
    return json.loads(printed.getvalue())


def test_the_page_shows_a_token_once_and_the_database_never_holds_it(curator, signed_in):
    browser = signed_in(curator)
    created = browser.post("/tokens/", {"name": "notebook", "scope": "read"})
    secret = re.search("tl_[0-9a-f]{64}", created.text)[0]
    assert "no-store" in created["Cache-Control"] and who(secret) == "curator"
    later = browser.get("/tokens/").text
    assert "notebook" in later and secret not in later
    assert secret not in str(Token.objects.values()[0]) + str(dict(browser.session))
    browser.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert who(secret) == 401


def test_only_its_owner_or_an_admin_sees_and_revokes_a_token(curator, colleague, admin, signed_in):
    secret, pk = Caller(curator).secret, Token.objects.get().pk
    other = Caller(colleague)
    assert [token["user"] for token in other.rows("list_tokens")] == ["colleague"]
    assert other.send("revoke_token", pk).status_code == 404
    assert signed_in(colleague).post(f"/tokens/{pk}/revoke/").status_code == 404
    assert who(secret) == "curator"
    Caller(admin)("revoke_token", pk)
    assert who(secret) == 401


def test_a_token_follows_its_owners_role_and_stops_with_them(curator, admin):
    api, boss = Caller(curator), Caller(admin)
    boss("set_access", curator.pk, role="viewer")
    assert api.refusal("list_disputes") == (403, "This needs the curator role; yours is viewer.")
    assert boss("set_access", curator.pk, is_active=False)["role"] == "viewer"
    assert who(api.secret) == 401
    assert boss.refusal("set_access", admin.pk, is_active=False)[0] == 422


def test_a_token_makes_another_only_with_the_password(admin):
    admin.set_password(PASSWORD)
    admin.save()
    api = Caller(admin)
    assert api.refusal("create_token", name="heir", password="guess")[0] == 400
    assert who(api("create_token", name="heir", password=PASSWORD)["secret"]) == "admin"


def test_passwords_obey_the_pages_rules(admin):
    api = Caller(admin)
    status, detail = api.refusal("add_person", username="new", role="viewer", password="abc")
    assert status == 400 and detail.startswith("password: This password is too short")
    api("add_person", username="new", role="viewer", password=PASSWORD)
    assert Client().login(username="new", password=PASSWORD)


def test_the_command_creates_lists_and_revokes(curator):
    made = command("create", "curator", "--name", "nightly", "--scope", "write")
    assert who(made["token"]) == "curator"
    assert [token["name"] for token in command("list", "curator")["tokens"]] == ["nightly"]
    with pytest.raises(CommandError, match="Give --id"):
        command("revoke", "curator")
    command("revoke", "curator", "--id", made["id"])
    assert who(made["token"]) == 401 and command("list", "curator") == {"tokens": []}


def test_a_signed_in_browser_may_read_but_writes_only_with_its_csrf_token(curator):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(curator)
    assert browser.get("/api/v1/me/").json()["username"] == "curator"
    forged = browser.post("/api/v1/types/", {"name": "Forged"}, content_type="application/json")
    assert forged.status_code == 403 and "CSRF" in forged.json()["detail"]
